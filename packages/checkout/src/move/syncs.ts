import { closeSync, fsync, fsyncSync } from "node:fs";
import { promisify } from "node:util";
import { writeFailed } from "../disk.ts";

/** The file system commits syncs that overlap together. */
const SYNCS_AT_ONCE = 32;
/** Up to this size, a sync takes about as long as a commit to the store. */
const SMALL = 256 * 1024;

const fsyncAsync = promisify(fsync);

/** Syncs and closes open files, a batch at a time. End with `finish` or `abandon`. */
export class Syncs {
  #batch: Promise<unknown>[] = [];
  /** A small file, while it is the only one. Handing it to another thread would take nearly as long as its sync. */
  #lone: { path: string; fd: number } | undefined;

  async add(path: string, fd: number, size = 0): Promise<void> {
    if (this.#lone) this.#start(this.#lone.path, this.#lone.fd);
    this.#lone = this.#batch.length === 0 && size <= SMALL ? { path, fd } : undefined;
    if (!this.#lone) this.#start(path, fd);
    if (this.#batch.length >= SYNCS_AT_ONCE) await this.finish();
  }

  async finish(): Promise<void> {
    if (this.#lone) return this.#syncLone(this.#lone);
    const failure = (await Promise.all(this.#batch.splice(0))).find((result) => result !== undefined);
    if (failure) throw failure;
  }

  abandon(): void {
    if (this.#lone) closeSync(this.#lone.fd);
    this.#lone = undefined;
  }

  #start(path: string, fd: number): void {
    const synced = fsyncAsync(fd).finally(() => closeSync(fd));
    this.#batch.push(synced.catch((error: unknown) => writeFailed(path, error)));
  }

  #syncLone({ path, fd }: { path: string; fd: number }): void {
    try {
      fsyncSync(fd);
    } catch (error) {
      throw writeFailed(path, error);
    } finally {
      this.abandon();
    }
  }
}
