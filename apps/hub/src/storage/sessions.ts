import { RespoolError, sized } from "@respool/model";
import type { HubSession } from "@respool/sync/relay";
import { rows, type Sql, type Steps } from "./sql.ts";

/** What a row of an index counts for in a session's size. */
export const ROW_BYTES = 200;

export interface SessionRow extends HubSession {
  /** The id of its root document. It is empty once a removal has begun. */
  root: string;
}

/** Who writes. With an invite, the write fails once that has been revoked or has expired. */
export interface Writer {
  session: string;
  invite: string | null;
}

const COLUMNS = "id, root, created, active, size, coalesce(quota, $1) AS quota";
const TABLES = ["hub_invites", "hub_documents", "hub_pieces", "hub_objects", "hub_wanted"];

/** The sessions that have been published, and their sizes. */
export class Sessions {
  readonly #sql: Sql;
  readonly #defaultQuota: number;

  constructor(sql: Sql, defaultQuota: number) {
    this.#sql = sql;
    this.#defaultQuota = defaultQuota;
  }

  /** Adds a session, unless it is there. */
  async publish(id: string, root: string): Promise<SessionRow> {
    function* add(): Steps<void> {
      const added = yield* rows(
        "INSERT INTO hub_sessions VALUES ($1, $2, $3, $3, 0, 0, 0, 0, NULL) ON CONFLICT DO NOTHING RETURNING id",
        ...[id, root, Date.now()],
      );
      if (added.length > 0) yield ["INSERT INTO hub_documents VALUES ($1, $2, '', 0)", id, root];
    }
    await this.#sql.write(add());
    const session = await this.get(id);
    if (session.root === root) return session;
    if (session.root === "") throw halfRemoved(id);
    const hint = "Remove that one from the hub first, if it is not needed.";
    throw new RespoolError("BAD_REQUEST", `The hub has a session ${id} with another document.`, hint);
  }

  async get(id: string): Promise<SessionRow> {
    const sql = `SELECT ${COLUMNS} FROM hub_sessions WHERE id = $2`;
    const [session] = await this.#sql.read<SessionRow>(sql, this.#defaultQuota, id);
    if (!session) throw unknownSession(id);
    return session;
  }

  /** In the order of their ids. */
  page(after: string, limit: number): Promise<SessionRow[]> {
    const sql = `SELECT ${COLUMNS} FROM hub_sessions WHERE id > $2 ORDER BY id LIMIT $3`;
    return this.#sql.read(sql, this.#defaultQuota, after, limit);
  }

  async versions(ids: readonly string[]): Promise<Map<string, number>> {
    const sql = "SELECT id, version FROM hub_sessions WHERE id = ANY($1)";
    return new Map(
      (await this.#sql.read<{ id: string; version: number }>(sql, ids)).map((row) => [row.id, row.version]),
    );
  }

  /** With null, the hub's own setting holds. */
  async setQuota(id: string, quota: number | null): Promise<void> {
    await this.#sql.write(rows("UPDATE hub_sessions SET quota = $2 WHERE id = $1", id, quota));
  }

  /** Throws unless the session has room for this many more bytes. */
  async requireRoom(id: string, bytes: number): Promise<void> {
    const { size, quota } = await this.get(id);
    if (size + bytes > quota) throw overQuota(quota);
  }

  /** Drops a session's rows before its packs go. If the removal ends there, the session must not pass for a whole one. */
  async empty(id: string): Promise<void> {
    await this.#sql.write(withItsRows("UPDATE hub_sessions SET root = '' WHERE id = $1", id));
    this.#sql.notify();
  }

  /** Its packs are the caller's to remove. */
  async remove(id: string): Promise<void> {
    await this.#sql.write(withItsRows("DELETE FROM hub_sessions WHERE id = $1", id));
  }

  /**
   * Runs one write to a session, after every earlier one on any hub, and wakes the other hubs. `steps` gets the write's
   * version, and gives its result and by how much more than `bytes` the session has grown.
   */
  async write<T>(writer: Writer, bytes: number, steps: (version: number) => Steps<[T, number]>): Promise<T> {
    const { session, invite } = writer;
    const defaultQuota = this.#defaultQuota;
    function* write(): Steps<T> {
      const [row] = yield* rows<{ version: number; size: number; quota: number | null }>(
        `UPDATE hub_sessions SET version = version + 1, size = size + $2, active = $3 WHERE id = $1 AND ($4 = '' OR EXISTS (
          SELECT 1 FROM hub_invites WHERE id = $4 AND session = $1 AND (expires IS NULL OR expires > $3)
        )) RETURNING version, size, quota`,
        ...[session, bytes, Date.now(), invite ?? ""],
      );
      if (!row) throw new RespoolError("UNAUTHORIZED", "The invite was revoked, or has expired.", "Ask for a new one.");
      const [result, more] = yield* steps(row.version);
      const quota = row.quota ?? defaultQuota;
      if (bytes + more > 0 && row.size + more > quota) throw overQuota(quota);
      if (more !== 0) yield ["UPDATE hub_sessions SET size = size + $2 WHERE id = $1", session, more];
      return result;
    }
    const result = await this.#sql.write(write());
    this.#sql.notify(session);
    return result;
  }
}

/** Runs a statement on a session's own row, and deletes its rows in the other tables. */
function* withItsRows(statement: string, id: string): Steps<void> {
  yield [statement, id];
  for (const table of TABLES) yield [`DELETE FROM ${table} WHERE session = $1`, id];
}

export function halfRemoved(id: string): RespoolError {
  const hint = `Repeat \`DELETE /v1/sessions/${id}\` there, and then publish it again.`;
  return new RespoolError("BAD_REQUEST", `The hub has not finished removing session ${id}.`, hint);
}

export function unknownSession(id: string): RespoolError {
  return new RespoolError(
    "UNKNOWN_SESSION",
    `The hub has no session ${id}.`,
    "`respool share --via <hub>` publishes one.",
  );
}

function overQuota(quota: number): RespoolError {
  const hint = "Have the hub's operator raise it, or share a new session.";
  return new RespoolError("QUOTA_EXCEEDED", `The session would exceed its quota of ${sized(quota)} at the hub.`, hint);
}
