import { parentPort } from "node:worker_threads";
import { messageOf } from "@respool/model/errors";
import type { Reply, Request } from "./automerge-thread.ts";
import { OpenDocuments } from "./open-documents.ts";
import { isTrap } from "./trap.ts";

const documents = new OpenDocuments();

function answer({ method, args }: Request): Reply {
  try {
    return { value: Reflect.apply(documents[method], documents, args) };
  } catch (error) {
    // That ends the thread, and the next call starts another.
    if (isTrap(error)) throw error;
    return { error: messageOf(error) };
  }
}

parentPort?.on("message", (request: Request) => parentPort?.postMessage(answer(request)));
