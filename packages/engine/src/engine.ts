import type { Barrier } from "@respool/checkout";
import type { Hash } from "@respool/model";
import type { LargePath, Log, Store, Work } from "@respool/store";
import type { Replica, ReplicaName } from "@respool/sync";
import type { Config } from "./config.ts";
import type { Leases } from "./leases.ts";
import type { IdleRepack } from "./maintain/idle-repack.ts";
import type { OpenFolders } from "./open-folders.ts";
import type { Tails } from "./recording/tails.ts";
import type { Scratches } from "./scratch/scratches.ts";
import type { Turns } from "./turns.ts";
import type { Flushes } from "./worktree/flushes.ts";

/** One home, open: its store, its folders and its documents. The use cases are functions over it. */
export interface Engine {
  readonly home: string;
  readonly config: Config;
  readonly clock: () => number;
  readonly store: Store;
  readonly barrier: Barrier;
  readonly replica: Replica;
  readonly folders: OpenFolders;
  readonly leases: Leases;
  readonly turns: Turns;
  readonly tails: Tails;
  readonly flushes: Flushes;
  readonly idleRepack: IdleRepack;
  readonly scratches: Scratches;
  readonly following: Following;
  readonly screening: Screener;
  readonly upkeep: Upkeep;
  /** How peers know this home. */
  readonly name: ReplicaName;
  /** New with each start, which lets a daemon recognise its own invites. */
  readonly instance: string;
  close(): Promise<void>;
}

/** What the daemon does with no command: checkouts follow their branches, and shared folders capture by themselves. */
export interface Following {
  /** By folder: why its last attempt to follow or capture failed. */
  readonly problems: Map<string, string>;
  /** Takes up every shared session again. */
  resume(): Promise<void>;
  /** Starts or ends the session's connections and its folders' own captures, as the store now says. */
  attend(log: Log): Promise<void>;
  /** Ends a folder's own captures. */
  leave(folder: { id: string; dir: string }): void;
  /** Has the session's checkouts follow soon, where they are behind and free to. */
  wake(log: Log): void;
}

/** What keeps files that look like secrets from peers. */
export interface Screener {
  /** Looks at the files of the ops that are new, and adds the harmless ones to the session's holdings. */
  run(log: Log, work: Work): Promise<void>;
  /** Finds what a shared session must hold back, for a call that must not fail now. Whatever is not looked at is not sent. */
  catchUp(log: Log): Promise<void>;
  /** The objects of a tree that is in no op yet, without the files that look like secrets. */
  harmlessIn(log: Log, tree: Hash, work: Work): Promise<Iterable<Hash>>;
  /** Tells a shared session's peers what they must not wait for, and what they can have after all. */
  announce(log: Log): void;
}

/** What keeps the store in bounds between commands: the budget's warning, sizes, retention, and clearing up after removals. */
export interface Upkeep {
  /** The budget's warnings as of the last check, which a checkpoint can pass on for nothing. */
  readonly warnings: string[] | undefined;
  /** How the store stands now. Past its budget, that starts a search for the largest paths. */
  check(): Usage;
  /** Like `check`, once the sizes are up to date. If that takes long, it goes on in the background. */
  checkBriefly(): Promise<Usage>;
  /** Like `check`, once the sizes are those of a moment after this call. */
  checkFully(work: Work): Promise<Usage>;
  /** For a command that may have changed much, and is slow anyway. */
  freshWarnings(): Promise<string[] | undefined>;
  /** Call when sessions have gone, or objects were repacked. */
  shrunk(): void;
}

export interface Usage {
  /** What the store's files take. */
  bytes: number;
  budget: number | null;
  /** As last measured. */
  largest: LargePath[];
  /** Empty within the budget. */
  warnings: string[];
}
