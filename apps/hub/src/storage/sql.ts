export type Value = string | number | Uint8Array | null | readonly string[];

/** SQL as PostgreSQL takes it, and its values. The embedded back end translates the little that differs. */
export type Statement = [text: string, ...values: Value[]];

/** A transaction's statements. As a generator it serves a driver that waits, and one that does not. */
export type Steps<T> = Generator<Statement, T, unknown[]>;

/** A hub's database. Each method throws an `Outage` if that fails. */
export interface Sql {
  read<Row>(...statement: Statement): Promise<Row[]>;
  /** Resolves once the transaction is durable. If `isExclusive`, no other such one runs meanwhile, on any hub. */
  write<T>(steps: Steps<T>, isExclusive?: boolean): Promise<T>;
  /** Wakes the other hubs. With no session, it is about invites. A notice may be lost. */
  notify(session?: string): void;
  /** `heard` is also called, with no session, whenever notices may have been missed. */
  listen(heard: (session?: string) => void): void;
  close(): Promise<void>;
}

/** One step of a transaction. */
export function* rows<Row>(...statement: Statement): Steps<Row[]> {
  return (yield statement) as Row[];
}
