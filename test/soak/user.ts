import { chmodSync, lstatSync, readdirSync, rmdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeFile, write } from "../support/files.ts";
import type { Random } from "../support/random.ts";

/** A folder's contents, as `snapshot` describes them. */
export type Files = Readonly<Record<string, string>>;
/** What the user did to some paths. `null` is a removal. */
export type Edits = Record<string, string | null>;

const PATHS = ["a", "b", "c", "src/a", "src/b", "src/deep/a", "src/deep/b", "docs/a"];
/** Enough for a capture to start its threads. */
const BULK_FILES = 300;

export function edited(files: Files, edits: Edits): Files {
  return Object.fromEntries(
    Object.entries({ ...files, ...edits }).filter((entry): entry is [string, string] => entry[1] !== null),
  );
}

/** Edits a folder as a person does, and says what it then holds. No two versions are alike, and no folder is left empty. */
export class User {
  readonly #dir: string;
  readonly #random: Random;

  constructor(dir: string, random: Random) {
    this.#dir = dir;
    this.#random = random;
  }

  /** Writes or removes a few files. `mayRemove` says which can go. */
  edit(mayRemove: (path: string) => boolean = () => true): Edits {
    const random = this.#random;
    const edits: Edits = {};
    for (const path of random.shuffled(PATHS).slice(0, 1 + random.int(4)))
      edits[path] = random.chance(20) && mayRemove(path) ? this.#remove(path) : this.#write(path, random.int(6000));
    return edits;
  }

  /** Makes `shape` a file, a symlink or a folder. */
  reshape(): Edits {
    const edits: Edits = { shape: this.#remove("shape"), "shape/inner": null };
    const kind = this.#random.pick(["shape", "shape/inner", "link"]);
    if (kind !== "link") return { ...edits, [kind]: this.#write(kind, 100) };
    const target = this.#random.bytes(4).toString("hex");
    symlinkSync(target, join(this.#dir, "shape"));
    return { ...edits, shape: `link ${target}` };
  }

  /** Writes hundreds of files, and one that is stored in chunks. */
  addBulk(): Edits {
    const edits: Edits = { "bulk/large": this.#write("bulk/large", 1_200_000) };
    for (let index = 0; index < BULK_FILES; index++) {
      const path = `bulk/${index % 10}/${index}`;
      edits[path] = this.#write(path, this.#random.int(1000));
    }
    return edits;
  }

  removeBulk(files: Files): Edits {
    this.#remove("bulk");
    return Object.fromEntries(Object.keys(files).flatMap((path) => (path.startsWith("bulk/") ? [[path, null]] : [])));
  }

  #write(path: string, size: number): string {
    const [bytes, mode] = [this.#random.noise(size + 201), this.#random.pick([0o644, 0o644, 0o755, 0o600])];
    write(this.#dir, { [path]: bytes });
    chmodSync(join(this.#dir, path), mode);
    return describeFile(mode, bytes);
  }

  #remove(path: string): null {
    write(this.#dir, { [path]: null });
    for (let dir = dirname(join(this.#dir, path)); dir !== this.#dir; dir = dirname(dir))
      if (lstatSync(dir, { throwIfNoEntry: false }) && readdirSync(dir).length === 0) rmdirSync(dir);
    return null;
  }
}
