import { Worker } from "node:worker_threads";
import { threadEntry } from "@respool/store";
import type { OpenDocuments } from "./open-documents.ts";

type Method = keyof OpenDocuments;

export interface Request {
  method: Method;
  args: unknown[];
}

export type Reply = { value: unknown } | { error: string };

/** V8 would let the young generation alone grow to 48 MB, and little here lives long. */
const LIMITS = { maxYoungGenerationSizeMb: 4 };

/** The thread that runs Automerge, so that no request waits for it. It starts with the first call, and answers in order. */
export class AutomergeThread {
  /** The ids of the documents that are open there. It is emptied if the thread ends. */
  readonly open = new Set<string>();
  #running: { worker: Worker; callers: ((reply: Reply) => void)[] } | undefined;

  call<M extends Method>(method: M, ...args: Parameters<OpenDocuments[M]>): Promise<ReturnType<OpenDocuments[M]>> {
    const { worker, callers } = this.#running ?? this.#start();
    return new Promise((resolve, reject) => {
      worker.postMessage({ method, args } satisfies Request);
      worker.ref();
      callers.push((reply) =>
        "error" in reply ? reject(new Error(reply.error)) : resolve(reply.value as ReturnType<OpenDocuments[M]>),
      );
    });
  }

  async end(): Promise<void> {
    // A late answer would let go of the thread, and the process could then end with this still waiting.
    await this.#running?.worker.removeAllListeners("message").terminate();
  }

  #start(): { worker: Worker; callers: ((reply: Reply) => void)[] } {
    const worker = new Worker(threadEntry("automerge-worker"), { execArgv: [], resourceLimits: LIMITS });
    const callers: ((reply: Reply) => void)[] = [];
    let reason = "it was stopped";
    worker.on("message", (reply: Reply) => {
      callers.shift()?.(reply);
      if (callers.length === 0) worker.unref();
    });
    worker.on("error", ({ message }) => (reason = message));
    worker.on("exit", () => {
      this.#running = undefined;
      this.open.clear();
      for (const caller of callers.splice(0)) caller({ error: `Automerge's thread ended: ${reason}` });
    });
    this.#running = { worker, callers };
    return this.#running;
  }
}
