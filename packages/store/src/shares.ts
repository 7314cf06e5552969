import type { OpId } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

export interface ShareRow {
  session: string;
  /** Who shared or joined here, and is credited with what the folder captures by itself. */
  author: string;
  /** Why nothing is exchanged until the next `sync`, or null. */
  paused: string | null;
}

export interface InviteRow {
  id: string;
  session: string;
  tokenHash: string;
  readOnly: number;
  created: number;
}

/** Another daemon. We connect to one that has a `url`; one that has an `invite` connects to us. */
export interface PeerRow {
  session: string;
  id: string;
  name: string;
  /** Its sync URL, with our token. */
  url: string | null;
  invite: string | null;
  /** Whether the side that connects may only read. */
  readOnly: number;
  /** Ops that it is known to hold, with their past. */
  holds: OpId[];
  seen: number | null;
}

/** Something that a peer did and that was refused or ignored. */
export interface Report {
  peer: string;
  message: string;
  time: number;
}

const KEPT_REPORTS = 20;
/** A report may quote a peer. */
const LONGEST_REPORT = 1000;

/** Which sessions are shared, and with whom. Writes belong in a transaction. */
export class Shares {
  readonly #database: Database;
  readonly #all: Memo<readonly ShareRow[]>;

  constructor(database: Database) {
    this.#database = database;
    this.#all = new Memo(database, "shares", () => database.all("SELECT * FROM shares"));
  }

  all(): readonly ShareRow[] {
    return this.#all.get();
  }

  find(session: string): ShareRow | undefined {
    return this.all().find((share) => share.session === session);
  }

  /** The shared session that a folder serves. */
  in(folder: string): ShareRow | undefined {
    if (this.all().length === 0) return undefined;
    return this.#database.get("SELECT shares.* FROM shares JOIN checkouts USING (session) WHERE folder = ?", folder);
  }

  put({ session, author, paused }: ShareRow): void {
    this.#database.run("INSERT OR REPLACE INTO shares VALUES (?, ?, ?)", session, author, paused);
  }

  remove(session: string): void {
    this.#database.run("DELETE FROM shares WHERE session = ?", session);
  }

  invites(session: string): InviteRow[] {
    return this.#database.all("SELECT * FROM invites WHERE session = ? ORDER BY rowid", session);
  }

  inviteWith(tokenHash: string): InviteRow | undefined {
    return this.#database.get("SELECT * FROM invites WHERE tokenHash = ?", tokenHash);
  }

  addInvite({ id, session, tokenHash, readOnly, created }: InviteRow): void {
    this.#database.run("INSERT INTO invites VALUES (?, ?, ?, ?, ?)", id, session, tokenHash, readOnly, created);
  }

  /** Also forgets the peers that came by it. */
  removeInvite(id: string): void {
    this.#database.run("DELETE FROM invites WHERE id = ?", id);
    this.#database.run("DELETE FROM peers WHERE invite = ?", id);
  }

  peers(session: string): PeerRow[] {
    const rows = this.#database.all<PeerRow & { holds: string }>(
      "SELECT * FROM peers WHERE session = ? ORDER BY id",
      session,
    );
    return rows.map((row) => ({ ...row, holds: storedJson<OpId[]>(row.holds, "a peer") }));
  }

  peer(session: string, id: string): PeerRow | undefined {
    return this.peers(session).find((peer) => peer.id === id);
  }

  putPeer({ session, id, name, url, invite, readOnly, holds, seen }: PeerRow): void {
    const sql = "INSERT OR REPLACE INTO peers VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    this.#database.run(sql, session, id, name, url, invite, readOnly, JSON.stringify(holds), seen);
  }

  /** Forgets all but the `kept` peers that were seen last, of those that came by an invite. */
  trimPeers(invite: string, kept: number): void {
    const older = "SELECT rowid FROM peers WHERE invite = ? ORDER BY seen DESC, rowid DESC LIMIT -1 OFFSET ?";
    this.#database.run(`DELETE FROM peers WHERE rowid IN (${older})`, invite, kept);
  }

  removePeer(session: string, id: string): void {
    this.#database.run("DELETE FROM peers WHERE session = ? AND id = ?", session, id);
  }

  /** Newest first. */
  reports(session: string): Report[] {
    return this.#database.all("SELECT peer, message, time FROM reports WHERE session = ? ORDER BY rowid DESC", session);
  }

  addReport(session: string, { peer, message, time }: Report): void {
    this.#database.run(
      "INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?)",
      session,
      peer,
      message.slice(0, LONGEST_REPORT).toWellFormed().replaceAll("\0", ""),
      time,
    );
    const older = `SELECT rowid FROM reports WHERE session = ? ORDER BY rowid DESC LIMIT -1 OFFSET ${KEPT_REPORTS}`;
    this.#database.run(`DELETE FROM reports WHERE rowid IN (${older})`, session);
  }
}
