// The process under test. It starts and stops the daemon on request, which takes a tenth of the time of a new process.
import { setImmediate } from "node:timers/promises";
import { toRespoolError } from "@respool/model";
import { type Daemon, startDaemon } from "../../../apps/daemon/src/daemon.ts";
import { AutomergeThread } from "../../../packages/sync/src/automerge-thread.ts";

const home = process.argv[2] ?? "";
let daemon: Daemon | undefined;

// Loading Automerge would be most of a trial. Its thread touches no file, so each daemon takes over the last one's, emptied.
const [shared, { call }] = [new AutomergeThread(), AutomergeThread.prototype];
AutomergeThread.prototype.call = call.bind(shared) as typeof call;
AutomergeThread.prototype.end = async function (this: AutomergeThread) {
  for (const id of this.open) await this.call("close", id);
};

async function obey(order: "start" | "stop") {
  if (order === "start") daemon = await startDaemon({ home });
  else {
    const stopping = daemon;
    daemon = undefined;
    stopping?.stop();
    await stopping?.ended;
  }
  return { info: daemon?.info };
}

process.on("disconnect", () => process.exit());
process.on("message", async (order: "start" | "stop") => {
  const answer = await obey(order).catch((error: unknown) => ({ error: toRespoolError(error).toJSON() }));
  // SQLite's driver closes a store only once its statements are collected. A real daemon may get that far before it
  // ends, and what the close then does must happen in this trial, while its fault lasts.
  for (let round = 0; "error" in answer && round < 2; round++) {
    await setImmediate();
    globalThis.gc?.();
  }
  await setImmediate();
  process.send?.(answer);
});
process.send?.({});
