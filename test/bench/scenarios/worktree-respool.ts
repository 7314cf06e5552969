import assert from "node:assert/strict";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { connect, stopDaemon } from "@respool/client";
import { DAEMON_SCRIPT, type Scratch } from "../../../scripts/lib/scratch.ts";
import { apparentBytes } from "../footprint.ts";

/** A tool that makes worktrees. */
export interface Maker {
  name: string;
  add(name: string, place: string): Promise<void>;
  /** Throws if the worktree at `place` is not whole. It is not timed. */
  check(place: string): Promise<void>;
}

export interface Weighed extends Maker {
  home: string;
  /** The store's bytes with the folder captured, and no worktree. */
  sizeBefore: number;
  /** The store's bytes. The daemon must have stopped. */
  weigh(): number;
}

/** A new home with a session in `dir`, and its daemon running. */
export async function respoolWorktrees(scratch: Scratch, dir: string): Promise<Weighed> {
  const { client: first, home } = await scratch.daemon();
  const weigh = (): number => bytesInUse(join(home, "store.db")) + apparentBytes(join(home, "packs"));
  const { session: id } = await first.init({ dir });
  await stopDaemon(home);
  const sizeBefore = weigh();

  const client = await connect({ home, script: DAEMON_SCRIPT });
  const session = client.session(id, { checkout: dir });
  // A daemon's first capture of a folder scans it, which is no part of making a worktree.
  await session.checkpoint();
  return {
    name: "Respool",
    home,
    sizeBefore,
    weigh,
    add: async (name, place) => void (await session.addWorktree({ name, dir: place })),
    async check(place) {
      const { changed } = await client.session(id, { checkout: place }).checkpoint();
      assert.deepEqual(changed, [], "A new worktree differs from its branch.");
    },
  };
}

/** A SQLite file's size without its free pages, in which growth could hide. Its header gives their size and number. */
function bytesInUse(file: string): number {
  assert.ok(!statSync(`${file}-wal`, { throwIfNoEntry: false })?.size, "The store is still open.");
  const [header, fd] = [Buffer.alloc(40), openSync(file, "r")];
  readSync(fd, header);
  closeSync(fd);
  return statSync(file).size - header.readUInt16BE(16) * header.readUInt32BE(36);
}
