import { randomBytes } from "node:crypto";
import { hashOf, RespoolError } from "@respool/model";
import { newToken } from "@respool/server";
import type { HubInvite, InviteRequest } from "@respool/sync/relay";
import { halfRemoved, unknownSession } from "./sessions.ts";
import { rows, type Sql, type Steps } from "./sql.ts";

export interface Invite extends HubInvite {
  session: string;
}

type Row = Omit<Invite, "readOnly"> & { read_only: number };

const VALID =
  "SELECT id, session, read_only, label, created, expires FROM hub_invites WHERE (expires IS NULL OR expires > $1)";

/** Invites to sessions. Only a token's hash is kept, and one that has expired counts as gone. */
export class Invites {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async add(session: string, { readOnly = false, ttl, label }: InviteRequest): Promise<HubInvite & { token: string }> {
    const [id, token, created] = [randomBytes(6).toString("hex"), newToken(), Date.now()];
    const expires = ttl === undefined ? null : created + Math.ceil(1000 * ttl);
    function* add(): Steps<void> {
      // It takes the session's row, so that a removal cannot leave the invite behind.
      const sql = "UPDATE hub_sessions SET active = $2 WHERE id = $1 RETURNING root";
      const [found] = yield* rows<{ root: string }>(sql, session, created);
      if (!found?.root) throw found ? halfRemoved(session) : unknownSession(session);
      yield ["DELETE FROM hub_invites WHERE session = $1 AND expires <= $2", session, created];
      const values = [id, session, hashOf(token), Number(readOnly), label ?? null, created, expires];
      yield ["INSERT INTO hub_invites VALUES ($1, $2, $3, $4, $5, $6, $7)", ...values];
    }
    await this.#sql.write(add());
    return { id, readOnly, label: label ?? null, created, expires, token };
  }

  async withToken(token: string): Promise<Invite | undefined> {
    return (await this.#valid("token_hash = $2", hashOf(token)))[0];
  }

  of(session: string): Promise<Invite[]> {
    return this.#valid("session = $2 ORDER BY created, id", session);
  }

  /** Those of `ids` that still hold. */
  async validAmong(ids: readonly string[]): Promise<Set<string>> {
    return new Set((await this.#valid("id = ANY($2)", ids)).map(({ id }) => id));
  }

  async revoke(session: string, id: string): Promise<void> {
    const sql = "DELETE FROM hub_invites WHERE session = $1 AND id = $2 RETURNING id";
    if ((await this.#sql.write(rows(sql, session, id))).length === 0) {
      const hint = "`respool share --via <hub> --list` shows them.";
      throw new RespoolError("NOT_FOUND", `The session has no invite "${id}" at the hub.`, hint);
    }
    this.#sql.notify();
  }

  async #valid(condition: string, value: string | readonly string[]): Promise<Invite[]> {
    const found = await this.#sql.read<Row>(`${VALID} AND ${condition}`, Date.now(), value);
    return found.map(({ read_only, ...rest }) => ({ ...rest, readOnly: read_only === 1 }));
  }
}
