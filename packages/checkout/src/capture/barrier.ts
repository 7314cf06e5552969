import { type FSWatcher, mkdirSync, renameSync, rmSync, statfsSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@respool/model";
import { readOrEmpty } from "../disk.ts";

const COOKIE_PATIENCE = 1000;
const DEFAULT_QUEUE = 16_384;

/** File systems whose files can change without this kernel knowing, by their `statfs` type. */
const REMOTE_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xff534d42, "CIFS"],
  [0xfe534d42, "SMB"],
  [0x65735546, "FUSE"],
  [0x01021997, "9P"],
  [0x00c36400, "Ceph"],
  [0x786f4256, "a VirtualBox share"],
  [0x0bd00bd0, "Lustre"],
  [0x5346414f, "AFS"],
]);

/** Why changes under `dir` may not be reported, if they may not. */
export function unwatchable(dir: string): string | undefined {
  const name = REMOTE_FILE_SYSTEMS.get(statfsSync(dir).type >>> 0);
  return name && `it is on ${name}, which does not report every change`;
}

/**
 * Proves that the watchers have heard of every change made so far. On Linux all of a process's watchers share one
 * ordered queue, so once the event for a new cookie file has arrived, so has everything before it.
 */
export class Barrier {
  /** Grows whenever events may have been lost. A folder that sees it change must scan. */
  epoch = 0;
  /** Why watchers cannot be trusted in this process, if they cannot. */
  problem: string | undefined;
  readonly #dir: string;
  readonly #burstLimit: number;
  readonly #waiting = new Map<string, () => void>();
  #watcher: FSWatcher | undefined;
  #cookie = 0;
  #burst = 0;

  private constructor(dir: string) {
    this.#dir = dir;
    // Half, since the queue also holds events that Node never shows.
    this.#burstLimit = (Number(readOrEmpty("/proc/sys/fs/inotify/max_queued_events")) || DEFAULT_QUEUE) / 2;
  }

  /** Makes a barrier whose cookies live in `dir`, and tests it. */
  static async open(dir: string, enabled = true): Promise<Barrier> {
    const barrier = new Barrier(dir);
    if (!enabled) barrier.problem = "watching is turned off in config.json";
    else if (process.platform !== "linux") barrier.problem = "only Linux reports changes in order";
    else barrier.problem = await barrier.#selfTest();
    return barrier;
  }

  /** Resolves once all earlier events have been delivered, or else after raising `epoch`. */
  async pass(): Promise<void> {
    const [previous, cookie] = [`${this.#cookie}`, `${++this.#cookie}`];
    const arrived = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, COOKIE_PATIENCE, false);
      this.#waiting.set(cookie, () => {
        clearTimeout(timer);
        resolve(true);
      });
      if (!this.#drop(previous, cookie)) this.#distrust();
    });
    this.#waiting.delete(cookie);
    if (!arrived) this.#distrust();
  }

  /** Counts one event. Node drops an overflow of the queue silently, so a burst near its size counts as one. */
  count(): void {
    if (this.#burst++ === 0) setImmediate(() => (this.#burst = 0));
    if (this.#burst === this.#burstLimit) this.#distrust();
  }

  close(): void {
    this.#watcher?.close();
  }

  /** A rename makes the new name without needing room on the disk. */
  #drop(previous: string, cookie: string): boolean {
    try {
      renameSync(join(this.#dir, previous), join(this.#dir, cookie));
      return true;
    } catch {
      return this.#reset(cookie) === undefined;
    }
  }

  /** Watches a fresh cookie folder, and drops a cookie there. Gives the reason if it cannot. */
  #reset(cookie: string): string | undefined {
    try {
      this.#watcher?.close();
      rmSync(this.#dir, { recursive: true, force: true });
      mkdirSync(this.#dir);
      this.#watcher = watch(this.#dir, { persistent: false }, (_, name) => {
        this.count();
        this.#waiting.get(name ?? "")?.();
      }).on("error", () => this.#distrust());
      writeFileSync(join(this.#dir, cookie), "");
      return undefined;
    } catch (error) {
      return `the home cannot be watched: ${messageOf(error)}`;
    }
  }

  #distrust(): void {
    this.epoch++;
    for (const release of this.#waiting.values()) release();
  }

  async #selfTest(): Promise<string | undefined> {
    const problem = this.#reset("0");
    if (problem) return problem;
    await this.pass();
    return this.epoch === 0 ? undefined : "the home's file system does not report changes";
  }
}
