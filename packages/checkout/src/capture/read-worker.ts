// The entry of a thread that `ReadPool` starts. It stores plain files that hold still, and decides nothing.
import { setPriority } from "node:os";
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { type Hash, messageOf } from "@respool/model";
import { MAX_WHOLE_OBJECT, PackWriter } from "@respool/store/packs";
import { readFile, sameReading } from "./read-entry.ts";
import type { Job, Order, Report, Setup } from "./read-pool.ts";

const NICENESS = 5;
/** After this many bytes the thread reports them, hears any order to stop, and lets buffers be freed. */
const BYTES_PER_TURN = 2 * 1024 * 1024;

const port = parentPort as MessagePort;
const { packs, maxFileSize } = workerData as Setup;
const objects = new PackWriter(packs);
const reader = { objects, maxFileSize, work: { advance }, spare: Buffer.allocUnsafe(MAX_WHOLE_OBJECT) };
let unreported = 0;
let queue = Promise.resolve();

try {
  // Only on Linux has each thread a priority of its own.
  if (process.platform === "linux") setPriority(NICENESS);
} catch {
  // It runs lower than that already.
}

port.on("message", (order: Order) => {
  if (order === "stop") process.exit();
  queue = queue.then(() => obey(order)).catch((error: unknown) => report({ failure: messageOf(error) }));
});

async function obey(order: Exclude<Order, "stop">): Promise<void> {
  if (order === "finish") return report({ packed: await objects.finish() });
  const hashes: (Hash | null)[] = [];
  for (const job of order) hashes.push(await store(job));
  report({ hashes });
  // While orders keep coming the loop would not turn, and compressed buffers are freed only when it does.
  await setImmediate();
}

/** `null` unless the file could be read, and had the job's stat from start to end. Throws if the store fails. */
async function store(job: Job): Promise<Hash | null> {
  try {
    const found = await readFile(reader, job.file, false);
    const isAsListed = found?.kind === "entry" && sameReading(job, found.stats);
    return isAsListed && found.entry.type === "file" && found.entry.size === job.size ? found.entry.hash : null;
  } catch (error) {
    const { path, syscall } = error as NodeJS.ErrnoException;
    if (path === job.file || syscall === "read" || syscall === "fstat") return null;
    throw error;
  }
}

async function advance(_done = 0, bytes = 0): Promise<void> {
  unreported += bytes;
  if (unreported < BYTES_PER_TURN) return;
  report({});
  await setImmediate();
}

function report(news: Omit<Report, "bytes">): void {
  port.postMessage({ ...news, bytes: unreported } satisfies Report);
  unreported = 0;
}
