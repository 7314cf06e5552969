import type { Hash } from "@respool/model";
import { CHUNKED } from "../object-codec.ts";
import type { PackRow } from "../packs/packs.ts";
import type { Store } from "../store.ts";
import type { Marking } from "./marking.ts";
import { type Place, unplaced } from "./reach.ts";
import type { Item } from "./repack-messages.ts";

/** An earlier gc's packs are joined with the new content once that is this share of them, so each byte is rewritten seldom. */
const JOIN_AT = 0.5;
const ALWAYS_JOINED = 256 * 1024;

/** A pack that is to go. */
export interface Outgoing {
  name: string;
  /** What it holds that was not needed when the plan was made, and whether each is a list of chunks. */
  unneeded: [hash: Hash, isList: boolean][];
}

/** What one gc rewrites. */
export class Plan {
  /** The loose objects, and whether each is a list of chunks. */
  readonly loose = new Map<Hash, boolean>();
  readonly outgoing: Outgoing[] = [];
  readonly staying: string[] = [];
  /** What goes into the new packs, in order. */
  readonly items: Item[] = [];
  readonly repacked = new Set<Hash>();
  /** The room that those take now. */
  bytes = 0;

  /** Takes all loose objects, quickly written packs and packs that hold something unneeded; with `full`, everything. */
  *make({ objects }: Store, marking: Marking, full: boolean): Generator<void> {
    for (const { hash, encoding, stored } of objects.looseRows()) {
      this.loose.set(hash, encoding === CHUNKED);
      if (marking.keeps(hash)) this.#take(hash, stored);
      yield;
    }
    const rows = objects.packs.rows();
    let joining = true;
    for (const run of [rows.filter(({ dense }) => !dense), ...runsOf(rows)]) {
      const bytes = run.reduce((sum, row) => sum + row.bytes, 0);
      if (run[0]?.dense) joining &&= this.bytes > 0 && (bytes < ALWAYS_JOINED || this.bytes >= bytes * JOIN_AT);
      for (const { name } of run) {
        const file = objects.packs.file(name);
        if (!file) continue;
        const unneeded: Outgoing["unneeded"] = [];
        for (const [hash, { encoding }] of file.entries()) {
          if (!marking.keeps(hash)) unneeded.push([hash, encoding === CHUNKED]);
          yield;
        }
        if (!full && !joining && unneeded.length === 0) {
          this.staying.push(name);
          continue;
        }
        this.outgoing.push({ name, unneeded });
        for (const [hash, { stored }] of file.entries()) {
          if (marking.keeps(hash)) this.#take(hash, stored);
          yield;
        }
      }
    }
    yield* this.#order(marking.reach.found);
  }

  #take(hash: Hash, stored: number): void {
    this.repacked.add(hash);
    this.bytes += stored;
  }

  /** Each kind apart, so that a walk of trees decompresses no file. Families lie as a walk meets them. */
  *#order(found: ReadonlyMap<Hash, Place>): Generator<void> {
    const runs: Record<Place["kind"], Map<string, Hash[]>> = { node: new Map(), body: new Map(), file: new Map() };
    const add = (hash: Hash, { kind, family }: Place): void => {
      const versions = runs[kind].get(family);
      if (versions) versions.push(hash);
      else runs[kind].set(family, [hash]);
    };
    for (const [hash, place] of found) yield this.repacked.has(hash) ? add(hash, place) : undefined;
    for (const hash of this.repacked) yield found.has(hash) ? undefined : add(hash, unplaced(hash));
    for (const families of Object.values(runs)) {
      let starts: Item["starts"] = "run";
      for (const versions of families.values()) {
        for (const hash of versions.reverse()) {
          this.items.push({ hash, starts });
          starts = undefined;
          yield;
        }
        starts = "family";
      }
    }
  }
}

/** The dense packs of each earlier gc, newest first. */
function runsOf(rows: readonly PackRow[]): PackRow[][] {
  const runs = new Map<string, PackRow[]>();
  for (const row of rows) {
    const prefix = row.name.slice(0, 8);
    if (row.dense) runs.set(prefix, [...(runs.get(prefix) ?? []), row]);
  }
  return [...runs.values()];
}
