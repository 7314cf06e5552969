import assert from "node:assert/strict";
import { join } from "node:path";
import { Database } from "../../../packages/store/src/database.ts";
import { chat, say } from "../../support/chat.ts";
import { shell, write } from "../../support/files.ts";
import { Random } from "../../support/random.ts";
import { contentsOf } from "../../upgrade/contents.ts";
import { unpackStore } from "../../upgrade/stores.ts";
import type { Machine } from "./machine.ts";
import type { View } from "./view.ts";

/** What a command answered. */
export interface Reply {
  op?: string | null;
  skipped?: { path: string }[];
}

export interface Scene {
  /** Runs in each new daemon, before any fault. */
  prepare?(): Promise<unknown>;
  /** What is swept. With none, it is the daemon's start. */
  act?(): Promise<Reply | undefined>;
  /** `undo` takes it back. */
  isUndoable?: boolean;
  /** It has several commits, or goes on in the background, so it may fail and still take effect. */
  mayOutliveFailure?: boolean;
  /** Ends what goes on in the background, so that chat and files can be looked at. */
  holdStill?(): Promise<unknown>;
  /** What else must hold, at either point. */
  check?(now: View): Promise<void>;
  /** No daemon runs afterwards. */
  endsDaemon?: boolean;
  /** The files are kept as a kill leaves them, and not as a stop does. */
  isKilled?: boolean;
}

/** Makes the files that every trial starts from. The machine's daemon runs, in a new home. */
export type Scenario = (machine: Machine, peer: Machine) => Promise<Scene>;

/** An ignore rule leaves this out. */
export const IGNORED = "local.env";
/** A file that every move changes. */
export const EDITED = "edited";

/** Starts a session, and gives a point from which `changeAll` makes every kind of difference. */
async function begin(machine: Machine) {
  await machine.start();
  const { client, dir } = machine;
  write(dir, { ".gitignore": `${IGNORED}\n`, [IGNORED]: "mine", [EDITED]: "old\n", "deleted/x": "x", swap: "file" });
  shell(dir, `ln -s ${EDITED} link`);
  await client.init({ dir, name: "swept" });
  return say(machine.session, "one");
}

function changeAll({ dir }: Machine) {
  shell(dir, `echo new > ${EDITED}; rm -r deleted swap link; mkdir swap empty; echo y > swap/y; echo z > link`);
}

/** Has the daemon watch the folder and fold its journal, as one that has run for a while has. */
async function warmUp({ session, client }: Machine) {
  await session.status();
  await client.doctor();
}

/** More than a capture reads without threads, and enough of it new to make a pack. */
function bulk() {
  const zeros = Object.fromEntries([1, 2, 3, 4].map((count) => [`a${count}`, Buffer.alloc(2 ** 20)]));
  return { ...zeros, noise: new Random(1).noise(270_000), "z/small": "small" };
}

/** Makes the branch `side`, which has all of `changeAll` and a message. */
async function sideBranch(machine: Machine) {
  const { session } = machine;
  await session.branch({ name: "side" });
  await session.switch({ to: "side" });
  changeAll(machine);
  await say(session, "on the side");
  await session.switch({ to: "main" });
}

/** The slowest come first, so that jobs end together. */
export const SCENARIOS: Record<string, Scenario> = {
  async migration(machine) {
    await machine.stop();
    write(machine.home, { "store.db": null, "store.db-wal": null, "store.db-shm": null });
    const { contents } = unpackStore(1, machine.home);
    // Reading the log back would be most of the steps, and the scenario `start` has those.
    const database = new Database(join(machine.home, "store.db"));
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    database.close();
    return { check: async () => assert.deepEqual(await contentsOf(machine.client), contents, "its contents differ") };
  },

  async gc(machine) {
    await begin(machine);
    // The pack and the rows each hold something to keep, and something to drop.
    const { client } = machine;
    const { session: other } = await client.init({ name: "other" });
    await client.session(other).patch({ files: { packed: { text: "packed" } } });
    await client.gc();
    await client.session(other).patch({ files: { loose: { text: "loose" } } });
    await client.removeSession(other);
    changeAll(machine);
    await say(machine.session, "two");
    await machine.client.doctor();
    return { act: async () => void (await machine.client.gc()) };
  },

  async "peer-ops"(machine, peer) {
    await begin(peer);
    await machine.client.join({ url: (await peer.session.share()).url, dir: machine.dir });
    await machine.session.sync({ pause: true });
    // One op of the peer's branch changes both chat and files, so there is no point between the old and the new.
    await sideBranch(peer);
    await peer.session.merge({ from: "side" });
    write(machine.dir, { ours: "concurrent" });
    await say(machine.session, "concurrent");
    return {
      prepare: () => warmUp(machine),
      act: () => machine.session.sync().then(({ head, skipped }) => ({ op: head, skipped })),
      holdStill: () => machine.session.sync({ pause: true }),
      mayOutliveFailure: true,
    };
  },

  async join(machine, peer) {
    await begin(peer);
    const { url } = await peer.session.share();
    return {
      async act() {
        const { head, skipped } = await machine.client.join({ url, dir: machine.dir });
        return { op: head, skipped };
      },
      mayOutliveFailure: true,
    };
  },

  async rewind(machine) {
    const to = await begin(machine);
    changeAll(machine);
    await say(machine.session, "two");
    return {
      prepare: () => warmUp(machine).then(() => write(machine.dir, { [EDITED]: "uncaptured", added: "uncaptured" })),
      act: () => machine.session.rewind({ to }),
      isUndoable: true,
    };
  },

  async merge(machine) {
    await begin(machine);
    await sideBranch(machine);
    await say(machine.session, "two");
    return {
      prepare: () => warmUp(machine).then(() => write(machine.dir, { added: "uncaptured" })),
      act: () => machine.session.merge({ from: "side" }),
      isUndoable: true,
    };
  },

  async "bulk-capture"(machine) {
    await begin(machine);
    write(machine.dir, bulk());
    return { act: () => machine.session.append({ role: "user", content: "two" }) };
  },

  async capture(machine) {
    await begin(machine);
    changeAll(machine);
    return { act: () => machine.session.checkpoint() };
  },

  async append(machine) {
    await begin(machine);
    return {
      prepare: () => warmUp(machine).then(() => write(machine.dir, { [EDITED]: "new", "new/file": "new" })),
      act: () => machine.session.append({ role: "user", content: "two ".repeat(1500) }),
    };
  },

  async archive(machine) {
    await begin(machine);
    const file = join(machine.root, "kept.respool");
    return {
      act: async () => void (await machine.session.archive({ file, remove: true, overwrite: true })),
      // Once the session has gone, the file must bring it back.
      async check({ sessions }) {
        if (sessions.length > 0) return;
        const { session } = await machine.client.restore({ file });
        assert.deepEqual(await chat(machine.client.session(session)), ["one"]);
      },
    };
  },

  async restore(machine) {
    await begin(machine);
    const file = join(machine.root, "kept.respool");
    await machine.session.archive({ file, remove: true });
    shell(machine.dir, "rm -r * .gitignore");
    await machine.client.gc();
    return {
      act: () =>
        machine.client.restore({ file, dir: machine.dir }).then(({ head, skipped }) => ({ op: head, skipped })),
      mayOutliveFailure: true,
    };
  },

  /** SQLite reads its log back. */
  async start(machine) {
    await begin(machine);
    return { isKilled: true };
  },

  /** The journal is folded, the stats are saved, and SQLite's log is copied back. */
  async stop(machine) {
    await begin(machine);
    return {
      prepare: () => machine.session.checkpoint(),
      act: async () => void (await machine.stop()),
      endsDaemon: true,
    };
  },
};
