import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { syncPath } from "../durable.ts";

/** The folder `damaged` beside a store, where a repair leaves whatever it takes out. Respool deletes nothing in it. */
export class Aside {
  readonly dir: string;

  constructor(store: string) {
    this.dir = join(dirname(store), "damaged");
  }

  /** A path there that nothing has yet. */
  pathFor(name: string): string {
    if (mkdirSync(this.dir, { recursive: true, mode: 0o700 })) syncPath(dirname(this.dir));
    for (let count = 1; ; count++) {
      const path = join(this.dir, count === 1 ? name : `${count}-${name}`);
      if (!existsSync(path)) return path;
    }
  }

  /** It is on disk when this returns, so the original may then go. */
  write(name: string, data: Uint8Array | string): string {
    const path = this.pathFor(name);
    writeFileSync(path, data, { mode: 0o600, flag: "wx" });
    for (const written of [path, this.dir]) syncPath(written);
    return path;
  }

  move(file: string): string {
    const path = this.pathFor(basename(file));
    renameSync(file, path);
    syncPath(this.dir);
    return path;
  }

  /** Keeps a file that also stays where it is. */
  copy(file: string): void {
    linkOrCopy(file, this.pathFor(basename(file)));
    syncPath(this.dir);
  }

  packs(): string[] {
    return packsIn(this.dir).map((name) => join(this.dir, name));
  }
}

export function linkOrCopy(file: string, copy: string): void {
  try {
    linkSync(file, copy);
  } catch {
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
  }
  syncPath(copy);
}

export function packsIn(dir: string): string[] {
  return existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith(".pack")) : [];
}
