import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { type Hash, messageOf, RespoolError } from "@respool/model";
import type { Store } from "../store.ts";
import { threadEntry } from "../thread-entry.ts";
import type { Work } from "../work.ts";
import { paced } from "./paced.ts";
import type { Plan } from "./plan.ts";
import type { Item, RepackJob, RepackReply, RepackRequest } from "./repack-messages.ts";

const BATCH_ITEMS = 200;
const BATCH_BYTES = 256 * 1024;
/** Brotli's level 9 is a few percent smaller than its level 5, and several times slower. */
const MAX_BYTES_AT_BEST = 16 * 1024 * 1024;

/** Writes the plan's objects into dense packs on another thread, and commits those. Gives those that it could not read, and why. */
export async function repack(store: Store, work: Work, plan: Plan): Promise<Map<Hash, string>> {
  const unreadable = new Map<Hash, string>();
  if (plan.items.length === 0) return unreadable;
  work.begin("Repacking objects", plan.items.length);
  await store.objects.lend(async (packs) => {
    const job: RepackJob = { packs, staying: plan.staying, quality: plan.bytes > MAX_BYTES_AT_BEST ? 5 : 9 };
    // Buffers are freed only as the young generation is collected, so a small one bounds them.
    const worker = new Worker(threadEntry("repack-worker"), {
      workerData: job,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 1 },
    });
    const exited = new Promise((resolve) => worker.once("exit", resolve));
    // `ask` reports it.
    let failure: unknown;
    worker.on("error", (error) => (failure = error));
    const ask = async (request: RepackRequest): Promise<RepackReply> => {
      try {
        if (failure) throw failure;
        worker.postMessage(request);
        return (await once(worker, "message", { signal: work.signal }))[0] as RepackReply;
      } catch (cause) {
        work.throwIfCancelled();
        const hint =
          "Nothing was dropped. gc needs room for a second, smaller copy of what it repacks: check the home's disk.";
        throw new RespoolError("STORE_FAILED", `Repacking failed: ${messageOf(cause).replace(/\.$/, "")}.`, hint, {
          cause,
        });
      }
    };
    try {
      for (let done = 0; done < plan.items.length; ) {
        const batch: Item[] = [];
        await paced(work, fill(batch, store, plan, done));
        const reply = await ask(batch);
        for (const [hash, reason] of reply.unreadable) unreadable.set(hash, reason);
        done += batch.length;
        await work.advance(batch.length, reply.bytes);
      }
      work.begin("Checking the new packs");
      for (const pack of (await ask("finish")).packs) store.objects.packs.adopt({ ...pack, dense: 1 });
      store.transaction(() => {});
    } finally {
      // Node aborts the whole process if `terminate` catches a thread as it makes a Brotli stream.
      worker.postMessage("stop");
      await exited;
    }
  });
  return unreadable;
}

function* fill(batch: Item[], { objects }: Store, plan: Plan, from: number): Generator<void> {
  let bytes = 0;
  for (const item of plan.items.slice(from, from + BATCH_ITEMS)) {
    const loose = plan.loose.has(item.hash) ? objects.looseCopy(item.hash) : undefined;
    batch.push({ ...item, loose });
    bytes += loose?.data.length ?? 0;
    if (bytes >= BATCH_BYTES) return;
    yield;
  }
}
