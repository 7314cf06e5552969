import * as fs from "node:fs";
import { join } from "node:path";

/** A file, folder or symlink, whatever its names. */
export interface Inode {
  type: "file" | "folder" | "symlink";
  mode: number;
  /** A file's bytes, or a symlink's target. */
  data: Buffer;
  names: Map<string, number>;
}

/** What a process did to the disk. `path` is for people, and for choosing what a cut keeps. */
export type Event = { path: string } & (
  | { kind: "write"; inode: number; offset: number; data: Buffer }
  | { kind: "truncate"; inode: number; size: number }
  | { kind: "mode"; inode: number; mode: number }
  /** All of these happen or none, as in a rename. `null` removes the name. */
  | { kind: "names"; edits: { folder: number; name: string; inode: number | null }[] }
  /** Makes what happened to this inode durable, in the first `covers` events. A file's name belongs to its folder. */
  | { kind: "sync"; inode: number; covers: number }
  /** The daemon told a caller that something is done. */
  | { kind: "reply" }
);

const ROOT = 0;

/** A folder tree in memory. */
export class Disk {
  readonly inodes: Inode[];

  constructor(inodes: Inode[] = []) {
    this.inodes = inodes.map((inode) => ({ ...inode, names: new Map(inode.names) }));
  }

  static read(root: string) {
    const disk = new Disk();
    const load = (path: string): number => {
      const stats = fs.lstatSync(path);
      if (stats.isSymbolicLink()) return disk.add("symlink", 0o777, fs.readlinkSync(path, "buffer"));
      if (stats.isFile()) return disk.add("file", stats.mode, fs.readFileSync(path));
      const folder = disk.add("folder", stats.mode);
      for (const name of fs.readdirSync(path)) disk.at(folder).names.set(name, load(join(path, name)));
      return folder;
    };
    load(root);
    return disk;
  }

  add(type: Inode["type"], mode: number, data: Buffer = Buffer.alloc(0)) {
    return this.inodes.push({ type, mode: mode & 0o777, data, names: new Map() }) - 1;
  }

  at(inode: number) {
    return this.inodes[inode] as Inode;
  }

  /** `path` is relative to the root. */
  find(path: string) {
    const names = path.split("/").filter(Boolean);
    return names.reduce<number | undefined>((at, name) => (at === undefined ? at : this.at(at).names.get(name)), ROOT);
  }

  apply(event: Event) {
    if (event.kind === "mode") this.at(event.inode).mode = event.mode & 0o777;
    if (event.kind === "truncate") this.at(event.inode).data = Buffer.concat([this.at(event.inode).data], event.size);
    if (event.kind === "write") {
      const file = this.at(event.inode);
      file.data = Buffer.concat([file.data], Math.max(file.data.length, event.offset + event.data.length));
      event.data.copy(file.data, event.offset);
    }
    for (const { folder, name, inode } of event.kind === "names" ? event.edits : []) {
      if (inode === null) this.at(folder).names.delete(name);
      else this.at(folder).names.set(name, inode);
    }
  }

  /** Each path with its inode, parents first. SQLite's shared memory is left out, since it is rebuilt from the log. */
  *entries(folder = ROOT, prefix = ""): Generator<[string, Inode]> {
    for (const [name, inode] of [...this.at(folder).names].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (name.endsWith("-shm")) continue;
      yield [prefix + name, this.at(inode)];
      yield* this.entries(inode, `${prefix}${name}/`);
    }
  }

  /** Makes the real folder `root` like this one. Folders keep their inodes, as through a cut, by waiting in `spare`. */
  write(root: string, spare: string) {
    const spareOf = (path: string) => join(spare, encodeURIComponent(path));
    const empty = (folder: string) => {
      for (const child of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
        const path = join(folder, child.name);
        if (child.isDirectory()) {
          empty(path);
          fs.renameSync(join(root, path), spareOf(path));
        } else fs.rmSync(join(root, path));
      }
    };
    empty("");
    for (const [path, { type, mode, data }] of this.entries()) {
      const file = join(root, path);
      if (type === "symlink") fs.symlinkSync(data, file);
      else {
        if (type === "file") fs.writeFileSync(file, data);
        else if (fs.existsSync(spareOf(path))) fs.renameSync(spareOf(path), file);
        else fs.mkdirSync(file);
        fs.chmodSync(file, mode);
      }
    }
  }
}
