import { type Absence, type ClaimKind, claimOf, type Hash, type Objects, type Op } from "@respool/model";
import { Absences } from "./absences.ts";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";

const SAID: Record<ClaimKind, number> = { "content.withheld": 1, "content.purged": 2, "content.released": 4 };
/** An op that releases it shows, which means that it has arrived. */
const ARRIVED = 8;

/**
 * What a session's ops say of content that is withheld or purged. Claims only add up, so their order does not matter.
 * They spare ops from waiting, and never take content away. Writes belong in a transaction.
 */
export class Claims {
  /** Grows with each change. */
  version = 0;
  readonly #database: Database;
  readonly #key: number;
  readonly #objects: Objects;
  readonly #absences: Absences;
  readonly #any: Memo<boolean>;

  constructor(database: Database, key: number, objects: Objects) {
    this.#database = database;
    this.#key = key;
    this.#objects = objects;
    this.#absences = new Absences(database);
    const sql = "SELECT 1 FROM claims WHERE session = ? LIMIT 1";
    this.#any = new Memo(database, "claims", () => database.get(sql, key) !== undefined);
  }

  get isEmpty(): boolean {
    return !this.#any.get();
  }

  /** Why some replica of the session may lack this content. */
  on(hash: Hash): Absence | undefined {
    const said = this.#said(hash);
    if (said & SAID["content.purged"]) return "purged-elsewhere";
    return said & SAID["content.withheld"] && !(said & ARRIVED) ? "withheld" : undefined;
  }

  has(kind: ClaimKind, hash: Hash): boolean {
    return (this.#said(hash) & SAID[kind]) !== 0;
  }

  /** What is said to be withheld and nothing else, although peers can fetch it from here. */
  untrue(): { hash: Hash; path: string }[] {
    const sql = `SELECT lower(hex(hash)) AS hash, coalesce(path, '') AS path
      FROM claims CROSS JOIN holdings USING (session, hash) LEFT JOIN held USING (session, hash) WHERE session = ? AND said = ?`;
    return this.isEmpty ? [] : this.#database.all(sql, this.#key, SAID["content.withheld"]);
  }

  /** Takes note of an op, if it is a claim, as soon as its text is here and again once it `shows`. */
  note(op: Op, shows: boolean): void {
    const claim = claimOf(op);
    if (!claim) return;
    const hasArrived = shows && claim.kind === "content.released";
    const adds = SAID[claim.kind] | (hasArrived ? ARRIVED : 0);
    for (const hash of claim.hashes) {
      const said = this.#said(hash);
      if ((said | adds) === said) continue;
      this.#database.run("INSERT OR REPLACE INTO claims VALUES (?, unhex(?), ?)", this.#key, hash, said | adds);
      this.version++;
      this.#database.onRollback(() => this.version++);
      const why = hasArrived ? undefined : this.unmet(hash);
      if (hasArrived) this.#absences.arrived(hash);
      else if (why) this.#absences.note(hash, why);
    }
  }

  /** Like `on`, for content that the store lacks and the session is not known to have had. */
  unmet(hash: Hash): Absence | undefined {
    const why = this.on(hash);
    return why && !this.#objects.has(hash) && !this.#wasHere(hash) ? why : undefined;
  }

  #said(hash: Hash): number {
    const sql = "SELECT said FROM claims WHERE session = ? AND hash = unhex(?)";
    return this.isEmpty ? 0 : (this.#database.column<number>(sql, this.#key, hash)[0] ?? 0);
  }

  /** Content that the session had here and has lost is damage, whatever an op says of it. */
  #wasHere(hash: Hash): boolean {
    const sql = `SELECT 1 FROM holdings WHERE session = ?1 AND hash = unhex(?2)
      UNION ALL SELECT 1 FROM held WHERE session = ?1 AND hash = unhex(?2)`;
    return this.#database.get(sql, this.#key, hash) !== undefined;
  }
}
