import { EventEmitter } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type Hash, messageOf } from "@respool/model";
import { threadEntry } from "@respool/store";
import type { Packed, PackList } from "@respool/store/packs";
import type { Stat } from "./read-entry.ts";

/** A compressor's output is freed by a collection, and a small young generation brings those often. */
const LIMITS = { maxYoungGenerationSizeMb: 1 };
/** The main thread cannot feed more than this, and each takes memory. */
const MAX_THREADS = Math.min(availableParallelism(), 4);
/** Large changes come in runs, such as a formatter's and its rewind, and a new thread is slow for its first 100 ms. */
const END_AFTER = 20_000;

export interface Setup {
  packs: PackList;
  maxFileSize: number;
}
export type Job = Stat & { file: string };
export type Order = Setup | Job[] | "finish" | "stop";
/** `bytes` were read since the last report. `hashes` answer the oldest batch, and `packed` answers `finish`. */
export interface Report {
  bytes: number;
  hashes?: (Hash | null)[];
  packed?: Packed;
  failure?: string;
}

/** A thread could not start, or ended early. What it had read is void. */
export class ThreadLost extends Error {}

interface Listener {
  onReport(report: Report): void;
  onLoss(error: ThreadLost): void;
}

/** The use of one thread, until `release` or `stop`. */
export interface Hired {
  post(order: Order): void;
  /** Leaves a thread that has finished for the next scan. */
  release(): void;
  /** Ends the thread, whatever it is doing. */
  stop(): Promise<void>;
}

interface Running {
  worker: Worker;
  exited: Promise<void>;
  listener?: Listener;
  timer?: NodeJS.Timeout;
}

const [idle, busy] = [new Set<Running>(), new Set<Running>()];

/** Emits `busy` with the number of threads at work, whenever that may have changed. */
export const readThreads = new EventEmitter<{ busy: [count: number] }>();

/** Whether a core is free, counting the threads of every scan. */
export function canHire(): boolean {
  return busy.size < MAX_THREADS;
}

/** An idle thread, or else a new one. */
export function hire(listener: Listener): Hired {
  const [thread = start()] = idle;
  const post = (order: Order): void => thread.worker.postMessage(order);
  const stop = (): Promise<void> => {
    idle.delete(thread);
    thread.worker.ref();
    post("stop");
    return thread.exited;
  };
  const release = (): void => {
    thread.listener = undefined;
    if (!busy.delete(thread)) return;
    readThreads.emit("busy", busy.size);
    idle.add(thread);
    thread.worker.unref();
    thread.timer = setTimeout(stop, END_AFTER).unref();
  };
  idle.delete(thread);
  readThreads.emit("busy", busy.add(thread).size);
  clearTimeout(thread.timer);
  thread.listener = listener;
  thread.worker.ref();
  return { post, release, stop };
}

function start(): Running {
  let worker: Worker;
  try {
    worker = new Worker(threadEntry("read-worker"), { execArgv: [], resourceLimits: LIMITS });
  } catch (error) {
    throw new ThreadLost(messageOf(error));
  }
  const thread: Running = { worker, exited: new Promise((resolve) => worker.once("exit", () => resolve())) };
  let reason = "it ended early";
  worker.on("message", (report: Report) => thread.listener?.onReport(report));
  worker.on("error", (error) => (reason = messageOf(error)));
  worker.on("exit", () => {
    idle.delete(thread);
    busy.delete(thread);
    readThreads.emit("busy", busy.size);
    thread.listener?.onLoss(new ThreadLost(reason));
  });
  return thread;
}
