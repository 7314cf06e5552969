import { type FSWatcher, watch } from "node:fs";
import { basename } from "node:path";
import { childPath, messageOf, systemCode } from "@respool/model";
import { isAbsence, isDenial } from "../disk.ts";
import { type Barrier, unwatchable } from "./barrier.ts";

/** Past this many marks a scan is cheaper, and memory stays bounded while nobody captures. */
const MAX_MARKS = 100_000;

/** Collects the paths that changed in one checkout, with one watch for each of its folders. */
export class Watcher {
  /** Told of each event, with its path if it has one. */
  onChange: ((path: string | undefined) => void) | undefined;
  readonly #barrier: Barrier;
  readonly #handles = new Map<string, FSWatcher>();
  readonly #stale = new Set<string>();
  readonly #devices = new Set<number>();
  #marks = new Set<string>();
  #needsScan = true;
  #epoch = 0;
  #problem: string | undefined;

  constructor(barrier: Barrier) {
    this.#barrier = barrier;
  }

  /** Why every capture has to scan, if it has to. */
  get problem(): string | undefined {
    return this.#barrier.problem ?? this.#problem;
  }

  /** Call before reading the folder, so that no change falls between the two. */
  watch(path: string, dir: string, device: number): void {
    if (this.problem) return;
    try {
      const problem = this.#devices.has(device) ? undefined : unwatchable(dir);
      if (problem) throw new Error(problem);
      this.#devices.add(device);
      const handle = watch(dir, { persistent: false }, (event, name) => {
        this.#barrier.count();
        // A folder's own removal comes under its own name. Below the root, its parent reports that too.
        if (name === null || (path === "" && event === "rename" && name === basename(dir))) this.distrust();
        else this.mark(childPath(path, name));
        this.onChange?.(name === null ? undefined : childPath(path, name));
      });
      // Opened before the old one closes, a watch on the same folder is kept by the kernel, and queues no event.
      this.#handles.get(path)?.close();
      this.#handles.set(
        path,
        handle.on("error", () => this.distrust()),
      );
      this.#stale.delete(path);
    } catch (error) {
      if (isAbsence(error) || isDenial(error)) return;
      const exhausted = systemCode(error) === "ENOSPC";
      this.#giveUp(exhausted ? "the system has no watches left (fs.inotify.max_user_watches)" : messageOf(error));
    }
  }

  /** The watch ends at the next `sweep`, unless the folder is watched again first. */
  unwatch(path: string): void {
    if (this.#handles.has(path)) this.#stale.add(path);
  }

  sweep(): void {
    if (this.#stale.size === 0) return;
    for (const path of this.#stale) {
      this.#handles.get(path)?.close();
      // Each watch that ends queues an event too.
      if (this.#handles.delete(path)) this.#barrier.count();
    }
    this.#stale.clear();
  }

  mark(path: string): void {
    if (this.#needsScan) return;
    if (this.#marks.add(path).size > MAX_MARKS) this.distrust();
  }

  /** Makes the next capture scan everything. */
  distrust(): void {
    this.#needsScan = true;
    this.#marks.clear();
  }

  /** Every path that has changed since the last call, or `undefined` if only a scan can tell. */
  async take(): Promise<Set<string> | undefined> {
    if (!this.problem) await this.#barrier.pass();
    const trusted = !this.problem && !this.#needsScan && this.#epoch === this.#barrier.epoch;
    const marks = this.#marks;
    this.#marks = new Set();
    this.#needsScan = false;
    this.#epoch = this.#barrier.epoch;
    return trusted ? marks : undefined;
  }

  /** Lets the next scan try to watch again. */
  retry(): void {
    if (!this.#problem) return;
    this.#problem = undefined;
    this.distrust();
  }

  close(): void {
    for (const path of this.#handles.keys()) this.unwatch(path);
    this.sweep();
  }

  #giveUp(problem: string): void {
    this.#problem = problem;
    this.close();
    // Whoever waits for events must learn that no more will come.
    this.onChange?.(undefined);
  }
}
