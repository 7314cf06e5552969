import type { Hash } from "@respool/model";
import type { Encoded } from "../object-codec.ts";
import type { NewPack } from "../packs/pack-output.ts";
import type { PackList } from "../packs/pack-set.ts";

/** What gc's thread is started with. */
export interface RepackJob {
  packs: PackList;
  /** The packs that stay. What they hold need not be written again. */
  staying: string[];
  /** Brotli's. */
  quality: number;
}

/** An object to repack, with its row if it is loose. It starts a `family`, or a `run` of another kind of content. */
export interface Item {
  hash: Hash;
  starts?: "family" | "run";
  loose?: Encoded;
}

export type RepackRequest = Item[] | "finish";

export interface RepackReply {
  /** The size of the content that was written. */
  bytes: number;
  unreadable: [hash: Hash, reason: string][];
  /** Once finished. Each has been read back. */
  packs: NewPack[];
}
