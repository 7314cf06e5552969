import type { OpId } from "@respool/model";

const MOST_PROBLEMS = 100;
const MOST_SESSIONS = 10;
const MOST_OPS = 5;
const REPAIR = "Run `respool verify --repair`.";

/** The points of one session that a problem affects, in the order in which this home learnt of them. */
export interface Affected {
  session: string;
  points: number;
  first: OpId;
  last: OpId;
  /** The first few. */
  ops: OpId[];
}

export interface Problem {
  kind: "database" | "pack" | "object" | "document" | "op" | "index" | "checkout" | "cache";
  message: string;
  hint: string;
  /** The hash of the object, the name of the pack, or the id of the session. */
  subject?: string;
  paths?: string[];
  affects?: Affected[];
  /** How many sessions it affects besides those listed. */
  otherSessions?: number;
}

export interface Repaired {
  source: "store" | "derived" | "checkout" | "peer";
  message: string;
}

export interface VerifyRequest {
  /** First derive everything again from the documents and objects. */
  rebuild?: boolean;
  /** Mend what is found, and check again. */
  repair?: boolean;
}

export interface Verified {
  ok: boolean;
  sessions: number;
  ops: number;
  objects: number;
  /** How many files' content is withheld or purged, which is no damage. */
  absent: number;
  problems: Problem[];
  /** How many problems there are besides those listed. */
  unlisted: number;
  repaired?: Repaired[];
}

/** What one check has found, in bounded size. */
export class Problems {
  unlisted = 0;
  readonly #found: (Omit<Problem, "hint"> & { beyond: string })[] = [];

  get isEmpty(): boolean {
    return this.#found.length === 0;
  }

  /** `beyond` says what the user can still do if a repair fails. */
  add(problem: Omit<Problem, "hint">, beyond: string): void {
    if (this.#found.length < MOST_PROBLEMS) this.#found.push({ ...problem, beyond });
    else this.unlisted++;
  }

  list(afterRepair: boolean): Problem[] {
    return this.#found.map(({ beyond, ...problem }) => ({ ...problem, hint: afterRepair ? beyond : REPAIR }));
  }
}

/** Gathers the points that one problem affects, a session at a time. */
export class Reach {
  readonly #affects: Affected[] = [];
  #current: Affected | undefined;
  #otherSessions = 0;

  add(session: string, op: OpId): void {
    if (this.#current?.session !== session) {
      this.#current = { session, points: 0, first: op, last: op, ops: [] };
      if (this.#affects.length < MOST_SESSIONS) this.#affects.push(this.#current);
      else this.#otherSessions++;
    }
    this.#current.points++;
    this.#current.last = op;
    if (this.#current.ops.length < MOST_OPS) this.#current.ops.push(op);
  }

  get fields(): Pick<Problem, "affects" | "otherSessions"> {
    return { affects: this.#affects, ...(this.#otherSessions > 0 && { otherSessions: this.#otherSessions }) };
  }
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function short(hash: string): string {
  return hash.slice(0, 12);
}
