// The entry of a thread that `ReadPool` starts. It stores plain files that hold still, and decides nothing.
import { setPriority } from "node:os";
import { setImmediate } from "node:timers/promises";
import { type MessagePort, parentPort } from "node:worker_threads";
import { type Hash, messageOf } from "@respool/model";
import { MAX_WHOLE_OBJECT, PackWriter } from "@respool/store/packs";
import { type FileReader, readFile, sameReading } from "./read-entry.ts";
import type { Job, Order, Report } from "./read-threads.ts";

const NICENESS = 5;
/** After this many bytes the thread reports them, hears any order to stop, and lets buffers be freed. */
const BYTES_PER_TURN = 2 * 1024 * 1024;

const port = parentPort as MessagePort;
const spare = Buffer.allocUnsafe(MAX_WHOLE_OBJECT);
/** Set from a scan's `Setup` until its `finish`. */
let reader: (FileReader & { objects: PackWriter }) | undefined;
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
  if (typeof order === "object" && "packs" in order) {
    reader = { objects: new PackWriter(order.packs), maxFileSize: order.maxFileSize, work: { advance }, spare };
    return;
  }
  if (!reader) throw new Error("no scan has begun");
  if (order === "finish") {
    const packed = await reader.objects.finish();
    reader = undefined;
    return report({ packed });
  }
  const hashes: (Hash | null)[] = [];
  for (const job of order) hashes.push(await store(reader, job));
  report({ hashes });
  // While orders keep coming the loop would not turn, and compressed buffers are freed only when it does.
  await setImmediate();
}

/** `null` unless the file could be read, and had the job's stat from start to end. Throws if the store fails. */
async function store(reader: FileReader, job: Job): Promise<Hash | null> {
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
