import { ROW_BYTES, type Sessions, type Writer } from "./sessions.ts";
import { rows, type Sql, type Steps } from "./sql.ts";
import { addWants, type Want } from "./wanted.ts";

export interface DocumentRow {
  id: string;
  /** Null where two hubs wrote at once, so that only its pieces can tell. */
  heads: string | null;
  /** That of its last piece. */
  version: number;
}

/** What has happened to a session's objects. Both only grow. */
export interface Marks {
  /** The version of their last write. */
  stocked: number;
  /** How often some have turned out to be lost. */
  losses: number;
}

/** Where a session stands, and its documents that have changed since some version. */
export interface Standing extends Marks {
  created: number;
  version: number;
  documents: DocumentRow[];
}

export interface Saving {
  id: string;
  data: Uint8Array;
  /** `data` has all of the pieces up to `seen`, and takes their place. */
  isWhole: boolean;
  heads: string;
  /** The version up to which this hub had read the document's pieces. */
  seen: number;
  /** The segments that the change names, and the objects that its ops need. */
  segments: readonly string[];
  wants: readonly Want[];
}

export interface Saved {
  version: number;
  /** No other hub had written to the document since `seen`. */
  wasCurrent: boolean;
  /** The segments that no hub had listed yet. */
  added: string[];
  /** How many objects the session has come to want. */
  wanted: number;
}

/** Automerge's bytes, as pieces that add up in any order. */
export class Documents {
  readonly #sql: Sql;
  readonly #sessions: Sessions;

  constructor(sql: Sql, sessions: Sessions) {
    this.#sql = sql;
    this.#sessions = sessions;
  }

  /** `undefined` if the session is gone. */
  async since(session: string, version: number): Promise<Standing | undefined> {
    const found = await this.#sql.read<DocumentRow & Marks & { created: number; latest: number }>(
      `SELECT s.created, s.version AS latest, s.stocked, s.losses, d.id, d.heads, d.version FROM hub_sessions s
      LEFT JOIN hub_documents d ON d.session = s.id AND d.version > $2 WHERE s.id = $1 ORDER BY d.version`,
      ...[session, version],
    );
    if (!found[0]) return undefined;
    const { created, latest, stocked, losses } = found[0];
    const documents = found.flatMap(({ id, heads, version }) => (id === null ? [] : { id, heads, version }));
    return { created, version: latest, stocked, losses, documents };
  }

  /** The pieces after a version, a whole one first. */
  pieces(session: string, id: string, after: number): Promise<{ version: number; data: Uint8Array }[]> {
    const sql = `SELECT version, data FROM hub_pieces WHERE session = $1 AND document = $2 AND version > $3
      ORDER BY whole DESC, version`;
    return this.#sql.read(sql, session, id, after);
  }

  save(writer: Writer, { id, data, isWhole, heads, seen, segments, wants }: Saving): Promise<Saved> {
    const { session } = writer;
    return this.#sessions.write(writer, data.length, function* (version): Steps<[Saved, number]> {
      const [document] = yield* rows<{ heads: string | null }>(
        `UPDATE hub_documents SET heads = CASE WHEN version <= $3 THEN $4 END, version = $5
        WHERE session = $1 AND id = $2 RETURNING heads`,
        ...[session, id, seen, heads, version],
      );
      let more = 0;
      if (isWhole) {
        // Later pieces are another hub's, and not in `data`.
        const sql = `DELETE FROM hub_pieces WHERE session = $1 AND document = $2 AND version <= $3
          RETURNING length(data) AS length`;
        for (const { length } of yield* rows<{ length: number }>(sql, session, id, seen)) more -= length;
      }
      yield ["INSERT INTO hub_pieces VALUES ($1, $2, $3, $4, $5)", session, id, version, Number(isWhole), data];
      const added = segments.length > 0 ? yield* addSegments(session, segments, version) : [];
      const wanted = yield* addWants(session, wants, version);
      const wasCurrent = typeof document?.heads === "string";
      return [{ version, wasCurrent, added, wanted }, more + ROW_BYTES * (added.length + wanted)];
    });
  }

  /** Notes the heads that a document's pieces have turned out to add up to, unless it has changed since. */
  async noteHeads(session: string, { id, heads, version }: DocumentRow): Promise<void> {
    const sql = "UPDATE hub_documents SET heads = $3 WHERE session = $1 AND id = $2 AND version = $4";
    await this.#sql.write(rows(sql, session, id, heads, version));
  }
}

function* addSegments(session: string, ids: readonly string[], version: number): Steps<string[]> {
  const sql = `INSERT INTO hub_documents SELECT $1, value->>0, '', $3 FROM json_array_elements($2) WHERE true
    ON CONFLICT DO NOTHING RETURNING id`;
  return (yield* rows<{ id: string }>(sql, session, JSON.stringify(ids.map((id) => [id])), version)).map(
    ({ id }) => id,
  );
}
