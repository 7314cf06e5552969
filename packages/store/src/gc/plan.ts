import type { Hash } from "@respool/model";
import { CHUNKED } from "../object-codec.ts";
import type { PackFile } from "../packs/pack-file.ts";
import { loanOf, type PackRow, type Packs } from "../packs/packs.ts";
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
  /** The room that the rest takes. */
  needed: number;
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
  /** How much more room the whole of the work would take. */
  lacking = 0;
  /** Packs that stay only for want of room. */
  readonly postponed: Outgoing[] = [];

  /** Takes the loose objects, the packs that are worth it, and those that hold something unneeded, if `room` allows. */
  *make({ objects }: Store, marking: Marking, effort: Effort, room: number): Generator<void> {
    for (const { hash, encoding, stored } of objects.looseRows()) {
      this.loose.set(hash, encoding === CHUNKED);
      if (marking.keeps(hash)) this.#take(hash, stored);
      yield;
    }
    const rows = objects.packs.rows();
    const quick = quickPacksFor(rows, effort);
    const chosen = new Set([...quick, ...densePacksFor(rows, this.bytes + bytesOf(quick), effort)]);
    for (const row of rows) {
      const file = !marking.brokenPacks.has(row.name) && objects.packs.file(row.name);
      if (!file) continue;
      const unneeded: Outgoing["unneeded"] = [];
      for (const [hash, { encoding }] of effort === "idle" ? [] : file.entries()) {
        if (!marking.keeps(hash)) unneeded.push([hash, encoding === CHUNKED]);
        yield;
      }
      if (!chosen.has(row) && unneeded.length === 0) {
        this.staying.push(row.name);
        continue;
      }
      const before = this.bytes;
      yield* this.#takeFrom(file, marking);
      this.outgoing.push({ name: row.name, unneeded, needed: this.bytes - before });
    }
    if (this.bytes > room) yield* this.#narrow(objects.packs, marking, room);
    yield* this.#order(marking.reach.found);
  }

  /** Only drops, and rewrites just the packs that hold something unneeded and whose rest fits, the cheapest first. */
  *#narrow(packs: Packs, marking: Marking, room: number): Generator<void> {
    this.lacking = this.bytes - room;
    this.bytes = 0;
    this.repacked.clear();
    for (const pack of this.outgoing.splice(0).sort((a, b) => a.needed - b.needed)) {
      const file = pack.unneeded.length > 0 && this.bytes + pack.needed <= room && packs.file(pack.name);
      if (file) {
        yield* this.#takeFrom(file, marking);
        this.outgoing.push(pack);
      } else {
        this.staying.push(pack.name);
        this.postponed.push(pack);
      }
    }
  }

  *#takeFrom(file: PackFile, marking: Marking): Generator<void> {
    for (const [hash, { stored }] of file.entries()) {
      if (marking.keeps(hash)) this.#take(hash, stored);
      yield;
    }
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
