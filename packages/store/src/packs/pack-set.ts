import { join } from "node:path";
import { type Hash, type RespoolError, systemCode } from "@respool/model";
import { LRUCache } from "lru-cache";
import { type Encoded, GROUP, RAW } from "../object-codec.ts";
import { type Copy, unreadable } from "../object-reader.ts";
import { Group } from "./group.ts";
import { BrokenPack, keyOf, type PackEntry, PackFile } from "./pack-file.ts";

const MAX_OPEN = 64;
const CACHED_BYTES = 8 * 1024 * 1024;

/** Some packs of a home, newest first, in a form that can be posted to a worker. */
export interface PackList {
  dir: string;
  names: string[];
  /** What the name of a new pack must start with. */
  prefix: string;
  /** Why none may be written: the loan could not be noted, so a crash would leave its packs for ever. */
  refusal?: string;
}

/** Finds objects in several packs, each opened when it is first needed. */
export class PackSet {
  readonly dir: string;
  /** Newest first. */
  names: readonly string[];
  /** `null` for one that is gone or broken. Its objects are then missing, and the others still work. */
  readonly #files = new Map<string, PackFile | null>();
  readonly #open: PackFile[] = [];
  readonly #groups = new LRUCache<string, Group>({ maxSize: CACHED_BYTES, sizeCalculation: ({ bytes }) => bytes });

  constructor(dir: string, names: readonly string[]) {
    this.dir = dir;
    this.names = names;
  }

  /** It throws if the disk fails, and tries again the next time. */
  file(name: string): PackFile | null {
    let file = this.#files.get(name);
    if (file !== undefined) return file;
    try {
      file = new PackFile(join(this.dir, name), (opened) => {
        if (this.#open.push(opened) > MAX_OPEN) this.#open.shift()?.close();
      });
    } catch (error) {
      if (!isBreakage(error)) throw error;
      file = null;
    }
    this.#files.set(name, file);
    return file;
  }

  /** What is wrong with a pack's index, if anything. It looks at the disk afresh, since a file may be lost or put back. */
  check(name: string): string | undefined {
    this.#forget(name);
    this.#groups.clear();
    try {
      if (this.file(name)?.isIndexSound()) return undefined;
    } catch (error) {
      if (systemCode(error) === "EIO") return this.#unreadable(name, error).message;
      if (!isBreakage(error)) throw error;
    }
    return `The pack ${join(this.dir, name)} is missing, or its index is damaged.`;
  }

  /** `undefined` only if every pack could be searched. */
  find(hash: Hash): PackEntry | undefined {
    const key = keyOf(hash);
    let failure: RespoolError | undefined;
    for (const name of this.names) {
      try {
        const entry = this.file(name)?.find(hash, key);
        if (entry) return entry;
      } catch (error) {
        failure = this.#unreadable(name, error);
      }
    }
    if (failure) throw failure;
    return undefined;
  }

  *copies(hash: Hash): Generator<Copy> {
    const key = keyOf(hash);
    let failure: RespoolError | undefined;
    for (const name of this.names) {
      try {
        const file = this.file(name);
        const entry = file?.find(hash, key);
        if (file && entry) yield () => this.#read(file, entry);
      } catch (error) {
        failure = this.#unreadable(name, error);
      }
    }
    if (failure) throw failure;
  }

  /** A pack's objects as they lie in it, which is the cheapest order to read them in. */
  hashesIn(name: string): Hash[] {
    const entries = [...(this.file(name)?.entries() ?? [])];
    return entries.sort(([, a], [, b]) => a.offset - b.offset || a.member - b.member).map(([hash]) => hash);
  }

  remove(names: ReadonlySet<string>): void {
    this.names = this.names.filter((name) => !names.has(name));
    for (const name of names) this.#forget(name);
  }

  close(): void {
    for (const file of this.#open.splice(0)) file.close();
  }

  #unreadable(name: string, error: unknown): RespoolError {
    return unreadable(`The pack ${join(this.dir, name)}`, error);
  }

  #forget(name: string): void {
    this.#files.get(name)?.close();
    this.#files.delete(name);
  }

  /** A member of a group is given as raw content, so no reader ever meets a delta. */
  #read(file: PackFile, entry: PackEntry): Encoded {
    const { encoding, size, offset, member } = entry;
    if (encoding !== GROUP) return { encoding, size, data: file.record(entry) };
    const key = `${offset} ${file.path}`;
    const group = this.#groups.get(key) ?? new Group(file.record(entry));
    this.#groups.set(key, group);
    return { encoding: RAW, size, data: group.content(member) };
  }
}

function isBreakage(error: unknown): boolean {
  return error instanceof BrokenPack || systemCode(error) === "ENOENT";
}
