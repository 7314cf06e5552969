import type { GitState, Hash, OpId } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

/** One of an agent's own conversations, and how far a session has recorded it. */
export interface RecordingRow {
  key: number;
  folder: string;
  agent: string;
  /** The agent's id for the conversation. */
  id: string;
  /** Empty for the main conversation. */
  subagent: string;
  session: string;
  author: string;
  /** Null where the agent sends its rows. */
  transcript: string | null;
  /** The name of the message that the agent goes on from. */
  last: string | null;
  /** The point that the agent knows of. */
  told: OpId;
  /** A turn is `running`, or has `ended` and may have rows still to come, or is `finished` and all in the log. */
  state: "running" | "ended" | "finished";
  /** Until a message is paired with this mark or a later one, those with no mark are late. */
  lateUntil: number | null;
  /** When its agent last reported. */
  active: number;
  /** 1 from when it is resumed until its agent has had a brief. */
  briefDue?: number;
}

/** A capture that waits for the message that it belongs to. */
export interface Mark {
  seq: number;
  event: "prompt" | "before" | "after" | "end";
  call?: { id?: string; name: string };
  /** The number of the folder's capture. */
  capture: number;
  tree: Hash;
  git: GitState | null;
}

/** Recordings, with their ties from row names to ops, and their marks. Writes belong in a transaction. */
export class Recordings {
  readonly #database: Database;
  readonly #unfinished: Memo<readonly RecordingRow[]>;

  constructor(database: Database) {
    this.#database = database;
    this.#unfinished = new Memo(database, "recordings", (session) =>
      database.all("SELECT * FROM recordings WHERE session = ? AND state != 'finished'", session),
    );
  }

  get(key: number): RecordingRow | undefined {
    return this.#database.get("SELECT * FROM recordings WHERE key = ?", key);
  }

  /** One for each folder that it has run in, most recently active first. */
  named(agent: string, id: string, subagent = ""): RecordingRow[] {
    const sql = "SELECT * FROM recordings WHERE agent = ? AND id = ? AND subagent = ? ORDER BY active DESC";
    return this.#database.all(sql, agent, id, subagent);
  }

  /** Main conversations, most recently active first. */
  recent(folder: string | null, limit: number): RecordingRow[] {
    const sql =
      "SELECT * FROM recordings WHERE subagent = '' AND folder = coalesce(?, folder) ORDER BY active DESC LIMIT ?";
    return this.#database.all(sql, folder, limit);
  }

  in(folder: string): RecordingRow[] {
    return this.#database.all("SELECT * FROM recordings WHERE folder = ?", folder);
  }

  of(session: string): RecordingRow[] {
    return this.#database.all("SELECT * FROM recordings WHERE session = ?", session);
  }

  unfinished(session: string): RecordingRow[] {
    return this.#unfinished.get(session).map((row) => ({ ...row }));
  }

  /** Takes the place of an earlier recording of that conversation in that folder. */
  add(row: Omit<RecordingRow, "key">): RecordingRow {
    const earlier = this.named(row.agent, row.id, row.subagent).find(({ folder }) => folder === row.folder);
    for (const table of earlier ? ["ties", "marks"] : [])
      this.#database.run(`DELETE FROM ${table} WHERE recording = ?`, earlier?.key ?? 0);
    return { ...row, key: this.put({ ...row, key: earlier?.key ?? null }) };
  }

  put(row: Omit<RecordingRow, "key"> & { key: number | null }): number {
    const { key, folder, agent, id, subagent, session, author, transcript, last, told, state, lateUntil, active } = row;
    const values = [
      key,
      folder,
      agent,
      id,
      subagent,
      session,
      author,
      transcript,
      last,
      told,
      state,
      lateUntil,
      active,
      row.briefDue ?? 0,
    ];
    return this.#database.run(`INSERT OR REPLACE INTO recordings VALUES (${values.map(() => "?")})`, ...values);
  }

  /** For a conversation and all its subagents. */
  setLateUntil(agent: string, id: string, lateUntil: number): void {
    this.#database.run("UPDATE recordings SET lateUntil = ? WHERE agent = ? AND id = ?", lateUntil, agent, id);
  }

  tied(recording: number, name: string): OpId | undefined {
    const sql = "SELECT op FROM ties WHERE recording = ? AND name = ?";
    return this.#database.column<OpId>(sql, recording, JSON.stringify(name))[0];
  }

  isTied(recording: number, op: OpId): boolean {
    return this.#database.get("SELECT 1 FROM ties WHERE recording = ? AND op = ?", recording, op) !== undefined;
  }

  tie(recording: number, name: string, op: OpId): void {
    this.#database.run("INSERT OR REPLACE INTO ties VALUES (?, ?, ?)", recording, JSON.stringify(name), op);
  }

  /** Oldest first. */
  marks(recording: number): Mark[] {
    const sql = "SELECT seq, mark FROM marks WHERE recording = ? ORDER BY seq";
    const rows = this.#database.all<{ seq: number; mark: string }>(sql, recording);
    return rows.map(({ seq, mark }) => ({ ...storedJson<Mark>(mark, "an agent's event"), seq }));
  }

  addMark(recording: number, mark: Omit<Mark, "seq">): Mark {
    return {
      ...mark,
      seq: this.#database.run("INSERT INTO marks VALUES (NULL, ?, ?)", recording, JSON.stringify(mark)),
    };
  }

  dropMark({ seq }: Mark): void {
    this.#database.run("DELETE FROM marks WHERE seq = ?", seq);
  }
}
