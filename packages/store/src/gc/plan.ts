import type { Hash } from "@respool/model";
import { CHUNKED } from "../object-codec.ts";
import { loanOf, type PackRow } from "../packs/packs.ts";
import type { Store } from "../store.ts";
import type { Marking } from "./marking.ts";
import { type Place, unplaced } from "./reach.ts";
import type { Item } from "./repack-messages.ts";

/** `idle` drops nothing and leaves large packs alone. `full` rewrites everything. */
export type Effort = "idle" | "usual" | "full";

/** An earlier gc's packs are joined with all that is newer once that is this share of them, so a byte is rewritten seldom. */
const JOIN_AT: Record<Effort, number> = { idle: 0.5, usual: 0.1, full: 0 };
const ALWAYS_JOINED = 256 * 1024;
/** More would keep a core busy for many seconds, unasked. */
const MAX_IDLE_BYTES = 32 * 1024 * 1024;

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

  /** Takes the loose objects, the packs that are worth it, and those that hold something unneeded. */
  *make({ objects }: Store, marking: Marking, effort: Effort): Generator<void> {
    for (const { hash, encoding, stored } of objects.looseRows()) {
      this.loose.set(hash, encoding === CHUNKED);
      if (marking.keeps(hash)) this.#take(hash, stored);
      yield;
    }
    const rows = objects.packs.rows();
    const quick = quickPacksFor(rows, effort);
    const chosen = new Set([...quick, ...densePacksFor(rows, this.bytes + bytesOf(quick), effort)]);
    for (const row of rows) {
      const file = objects.packs.file(row.name);
      if (!file || marking.brokenPacks.has(row.name)) continue;
      const unneeded: Outgoing["unneeded"] = [];
      for (const [hash, { encoding }] of effort === "idle" ? [] : file.entries()) {
        if (!marking.keeps(hash)) unneeded.push([hash, encoding === CHUNKED]);
        yield;
      }
      if (!chosen.has(row) && unneeded.length === 0) {
        this.staying.push(row.name);
        continue;
      }
      this.outgoing.push({ name: row.name, unneeded });
      for (const [hash, { stored }] of file.entries()) {
        if (marking.keeps(hash)) this.#take(hash, stored);
        yield;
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

/** Of the packs that captures wrote, those to rewrite. */
export function quickPacksFor(rows: readonly PackRow[], effort: Effort): PackRow[] {
  return runsOf(rows.filter(({ dense }) => !dense)).flatMap((run) => (isTooLarge(run, effort) ? [] : run));
}

/** Of the packs that gc wrote, those to join with `newBytes` of new content. Versions in two packs share nothing. */
function densePacksFor(rows: readonly PackRow[], newBytes: number, effort: Effort): PackRow[] {
  const runs = runsOf(rows.filter(({ dense }) => dense));
  let [newer, joined] = [newBytes, 0];
  for (const [index, run] of runs.entries()) {
    if (isTooLarge(run, effort)) break;
    const bytes = bytesOf(run);
    if (newer >= bytes * JOIN_AT[effort] || (newer > 0 && bytes < ALWAYS_JOINED)) joined = index + 1;
    newer += bytes;
  }
  return runs.slice(0, joined).flat();
}

/** Packs by the capture or the gc that wrote them, newest first. */
function runsOf(rows: readonly PackRow[]): PackRow[][] {
  const runs = new Map<string, PackRow[]>();
  for (const row of rows) runs.set(loanOf(row.name), [...(runs.get(loanOf(row.name)) ?? []), row]);
  return [...runs.values()];
}

function isTooLarge(run: readonly PackRow[], effort: Effort): boolean {
  return effort === "idle" && bytesOf(run) > MAX_IDLE_BYTES;
}

function bytesOf(rows: readonly PackRow[]): number {
  return rows.reduce((sum, { bytes }) => sum + bytes, 0);
}
