import { basename, dirname, relative, resolve } from "node:path";
import { Disk, type Event } from "./disk.ts";
import type { Call } from "./trace.ts";

/** Decides whether an event that was never synced reached the disk all the same. */
export type Luck = (event: Event) => boolean;

/** All that happened under one folder, from which the disk after a power cut at any moment is derived. */
export class Timeline {
  readonly root: string;
  readonly events: Event[];
  /** The disk before any event. It also has the inodes made later, without names. */
  readonly #first: Disk;

  constructor(root: string, first = Disk.read(root), events: Event[] = []) {
    this.root = root;
    this.#first = new Disk(first.inodes);
    this.events = events;
  }

  /** The same with only its first `count` events, as when the process is killed there. Nothing more is synced by that. */
  upTo(count: number) {
    return new Timeline(this.root, this.#first, this.events.slice(0, count));
  }

  /** What programs see, while the power stays on. */
  cached() {
    return this.afterCut(() => true);
  }

  /** What the disk holds if the power fails after the last event: all that was synced, and what `luck` keeps. */
  afterCut(luck: Luck) {
    const synced = new Map(
      this.events.flatMap((event) => (event.kind === "sync" ? [[event.inode, event.covers]] : [])),
    );
    const disk = new Disk(this.#first.inodes);
    for (const [place, event] of this.events.entries()) {
      const owners =
        event.kind === "names" ? event.edits.map(({ folder }) => folder) : "inode" in event ? [event.inode] : [];
      if (owners.some((inode) => place < (synced.get(inode) ?? 0)) || luck(event)) disk.apply(event);
    }
    return disk;
  }

  /** Adds the calls of one process, which started on `cached()`. */
  add(calls: Call[]) {
    const disk = this.cached();
    const open = new Map<string, { inode: number; offset: number; appends: boolean }>();
    const lengths: number[] = [];
    const inRoot = (path: string) => (`${path}/`.startsWith(`${this.root}/`) ? relative(this.root, path) : undefined);
    const edit = (path: string, inode: number | null) => ({
      folder: disk.find(dirname(`/${path}`)) as number,
      name: basename(path),
      inode,
    });
    const emit = (event: Event) => {
      this.events.push(event);
      disk.apply(event);
    };
    const create = (path: string, ...made: Parameters<Disk["add"]>) => {
      this.#first.add(...made);
      const inode = disk.add(...made);
      emit({ kind: "names", path, edits: [edit(path, inode)] });
      return inode;
    };

    const onDescriptor = ({ name, strings, descriptors: [descriptor], words, result, after }: Call) => {
      const [path, file] = [inRoot(descriptor?.path ?? ""), open.get(descriptor?.fd ?? "")];
      const data = Buffer.concat(strings, name.includes("write") ? result : 0);
      if (descriptor?.path.startsWith("socket:") && data.subarray(0, 9).equals(Buffer.from("HTTP/1.1 ")))
        if (!data.subarray(0, 12).includes("101")) emit({ kind: "reply", path: "" });
      if (path === undefined || !file) return;
      const { inode } = file;
      if (name.endsWith("sync")) emit({ kind: "sync", path, inode, covers: lengths[after] ?? this.events.length });
      else if (name === "ftruncate") emit({ kind: "truncate", path, inode, size: Number(words[0]) });
      else if (name === "fchmod") emit({ kind: "mode", path, inode, mode: modeIn(words) });
      else if (name.startsWith("pwrite")) emit({ kind: "write", path, inode, data, offset: Number(words.at(-1)) });
      else {
        emit({ kind: "write", path, inode, data, offset: file.appends ? disk.at(inode).data.length : file.offset });
        file.offset += result;
      }
    };

    const onPath = ({ name, strings, descriptors, words, result }: Call) => {
      const paths = strings.map((text) => inRoot(resolve(descriptors[0]?.path ?? "/", text.toString())));
      const [source, path] = [paths[0] ?? "", paths.at(-1)];
      if (path === undefined) return;
      const inode = disk.find(path);
      const mode = modeIn(words) & ~process.umask();
      if (name.startsWith("open") || name === "creat") {
        const file = { inode: inode ?? create(path, "file", mode), offset: 0, appends: /O_APPEND/.test(`${words}`) };
        open.set(`${result}`, file);
        if (/O_TRUNC/.test(`${words}`)) emit({ kind: "truncate", path, inode: file.inode, size: 0 });
      } else if (name.startsWith("mkdir")) create(path, "folder", mode);
      else if (name.startsWith("symlink")) create(path, "symlink", 0o777, strings[0]);
      else if (name.includes("chmod")) emit({ kind: "mode", path, inode: inode as number, mode: modeIn(words) });
      else if (/^(unlink|rmdir)/.test(name)) emit({ kind: "names", path, edits: [edit(path, null)] });
      else {
        const moved = name.startsWith("rename") ? [edit(source, null)] : [];
        emit({ kind: "names", path, edits: [...moved, edit(path, disk.find(source) as number)] });
      }
    };

    for (const call of calls) {
      lengths.push(this.events.length);
      if (/write|sync|^ftruncate$|^fchmod$/.test(call.name)) onDescriptor(call);
      else onPath(call);
    }
  }
}

function modeIn(words: string[]) {
  return Number.parseInt(words.findLast((word) => /^0\d+$/.test(word)) ?? "0", 8);
}
