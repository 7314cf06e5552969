// gc's thread: it reads objects, and writes them again with deltas and stronger compression.
import { setImmediate } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import type { Hash } from "@respool/model";
import type { Encoded } from "../object-codec.ts";
import { isLoss, isSurely, type Sound } from "../object-reader.ts";
import { PackReader } from "../packs/pack-reader.ts";
import { DenseWriter } from "./dense-writer.ts";
import type { Item, RepackJob, RepackReply, RepackRequest } from "./repack-messages.ts";

const { packs, staying, quality } = workerData as RepackJob;
const loose = new Map<Hash, Encoded>();
const reader = new PackReader(packs, loose);
const kept = new PackReader({ ...packs, names: staying });
const writer = new DenseWriter(packs, quality);
let startsFamily = true;

// A failure ends the thread, and the main thread hears of it.
parentPort?.on("message", async (request: RepackRequest | "stop") => {
  // On a thread, this ends only the thread.
  if (request === "stop") process.exit();
  parentPort?.postMessage(request === "finish" ? await finish() : await repack(request));
});

async function repack(items: readonly Item[]): Promise<RepackReply> {
  const reply: RepackReply = { bytes: 0, unreadable: [], packs: [] };
  for (const { hash, starts, loose: row } of items) {
    if (starts === "run") await writer.endGroup();
    startsFamily ||= starts !== undefined;
    if (isSurely(() => kept.packs.find(hash) !== undefined && kept.sound(hash).content !== undefined)) continue;
    loose.clear();
    if (row) loose.set(hash, row);
    const sound = soundCopy(hash);
    if (typeof sound === "string") reply.unreadable.push([hash, sound]);
    else if (!sound.content) writer.copy(hash, sound.encoded);
    else {
      await writer.add(hash, sound.content, startsFamily);
      startsFamily = false;
      reply.bytes += sound.content.length;
    }
  }
  return reply;
}

/** The old copies are about to be deleted, so every new one is first held to its hash. */
async function finish(): Promise<RepackReply> {
  const written = await writer.finish();
  for (const { name } of written) {
    const check = new PackReader({ ...packs, names: [name] });
    const problem = check.packs.check(name);
    if (problem) throw new Error(problem);
    for (const hash of check.packs.hashesIn(name)) check.sound(hash);
    check.close();
    await setImmediate();
  }
  return { bytes: 0, unreadable: [], packs: written };
}

/** A sound copy, or why there is none. */
function soundCopy(hash: Hash): Sound | string {
  try {
    return reader.sound(hash);
  } catch (error) {
    if (isLoss(error)) return error.message;
    throw error;
  }
}
