import type { GitState, Hash, OpId } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

export interface FolderRow {
  id: string;
  dir: string;
  /** What was last read from the folder or written to it. */
  tree: Hash;
  /** The number of its latest capture. */
  captured: number;
}

/** A session's hold on a folder. */
export interface CheckoutRow {
  session: string;
  folder: string;
  branch: string;
  /** The point whose files were last put on disk or read from it. */
  head: OpId;
  /** The number of the folder's last capture that this session has recorded, and the folder's tree then. */
  absorbed: number;
  seen: Hash;
  /** Where git stood when the log last noted it. */
  git: GitState | null;
  /** 0 in a copied home, whose daemon must not work by itself in the folders of the original. */
  live: number;
}

/** A change to a folder, kept until each session there has recorded it. */
export interface CaptureRow {
  seq: number;
  tree: Hash;
  author: string;
  /** Whose work it is; null for `outside`. */
  session: string | null;
}

/** Folders and their checkouts. Writes belong in a transaction. */
export class Folders {
  readonly #database: Database;
  readonly #byDir: Memo<FolderRow | undefined>;
  readonly #byId: Memo<FolderRow | undefined>;
  readonly #checkouts: Memo<readonly CheckoutRow[]>;
  readonly #intents: Memo<string | undefined>;

  constructor(database: Database) {
    this.#database = database;
    this.#byDir = new Memo(database, "folders", (dir) => database.get("SELECT * FROM folders WHERE dir = ?", dir));
    this.#byId = new Memo(database, "folders", (id) => database.get("SELECT * FROM folders WHERE id = ?", id));
    this.#checkouts = new Memo(database, "checkouts", (session) =>
      database
        .all<CheckoutRow & { git: string }>("SELECT * FROM checkouts WHERE session = ?", session)
        .map((row) => ({ ...row, git: storedJson<GitState | null>(row.git, "a checkout") })),
    );
    this.#intents = new Memo(
      database,
      "intents",
      (folder) => database.column<string>("SELECT intent FROM intents WHERE folder = ?", folder)[0],
    );
  }

  all(): FolderRow[] {
    return this.#database.all("SELECT * FROM folders ORDER BY dir");
  }

  at(dir: string): FolderRow | undefined {
    return this.#byDir.get(dir);
  }

  find(id: string): FolderRow | undefined {
    return this.#byId.get(id);
  }

  put({ id, dir, tree, captured }: FolderRow): void {
    const update = "ON CONFLICT (id) DO UPDATE SET tree = excluded.tree, captured = excluded.captured";
    this.#database.run(`INSERT INTO folders VALUES (?, ?, ?, ?) ${update}`, id, dir, tree, captured);
    this.#byDir.set(dir, this.#byId.set(id, { id, dir, tree, captured }));
  }

  setDir(id: string, dir: string): void {
    this.#database.run("UPDATE folders SET dir = ? WHERE id = ?", dir, id);
  }

  /** The identity of each folder on disk that has been taken for this one. */
  roots(folder: string): string[] {
    return this.#database.column("SELECT identity FROM roots WHERE folder = ?", folder);
  }

  addRoot(folder: string, identity: string): void {
    this.#database.run("INSERT OR REPLACE INTO roots VALUES (?, ?)", folder, identity);
  }

  /** The folder for which the one with this identity was last taken. */
  withRoot(identity: string): FolderRow | undefined {
    const [id] = this.#database.column<string>(
      "SELECT folder FROM roots WHERE identity = ? ORDER BY rowid DESC",
      identity,
    );
    return id === undefined ? undefined : this.find(id);
  }

  checkoutsOf(session: string): readonly CheckoutRow[] {
    return this.#checkouts.get(session);
  }

  checkout(session: string, folder: string): CheckoutRow | undefined {
    return this.checkoutsOf(session).find((checkout) => checkout.folder === folder);
  }

  putCheckout(row: CheckoutRow): void {
    const { session, folder, branch, head, absorbed, seen, git, live } = row;
    const before = this.checkoutsOf(session);
    const index = before.findIndex((checkout) => checkout.folder === folder);
    const sql = "INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    this.#database.run(sql, session, folder, branch, head, absorbed, seen, JSON.stringify(git), live);
    if (index >= 0) this.#checkouts.set(session, before.with(index, row));
  }

  makeCheckoutsDormant(): void {
    this.#database.run("UPDATE checkouts SET live = 0");
  }

  /** Keeps a capture for the folder's sessions, unless the only one is `by`, which has recorded it. */
  addCapture(folder: string, by: string | null, { seq, tree, author, session }: CaptureRow): void {
    const sql = `INSERT INTO captures SELECT ?1, ?2, ?3, ?4, ?5
      WHERE EXISTS (SELECT 1 FROM checkouts WHERE folder = ?1 AND session IS NOT ?6)`;
    this.#database.run(sql, folder, seq, tree, author, session, by);
  }

  capturesAfter(folder: string, seq: number): CaptureRow[] {
    return this.#database.all(
      "SELECT seq, tree, author, session FROM captures WHERE folder = ? AND seq > ? ORDER BY seq",
      folder,
      seq,
    );
  }

  dropAbsorbedCaptures(folder: string): void {
    const sql =
      "DELETE FROM captures WHERE folder = ?1 AND seq <= (SELECT min(absorbed) FROM checkouts WHERE folder = ?1)";
    this.#database.run(sql, folder);
  }

  /** Paths that a move left alone, and whether each is held: kept ignored though its rule has gone. */
  leftAlone(folder: string): Map<string, boolean> {
    const rows = this.#database.all<{ path: string; held: number }>(
      "SELECT path, held FROM left_alone WHERE folder = ?",
      folder,
    );
    return new Map(rows.map(({ path, held }) => [path, held === 1]));
  }

  /** `null` forgets the path. */
  setLeftAlone(folder: string, path: string, held: boolean | null): void {
    if (held === null) this.#database.run("DELETE FROM left_alone WHERE folder = ? AND path = ?", folder, path);
    else this.#database.run("INSERT OR REPLACE INTO left_alone VALUES (?, ?, ?)", folder, path, Number(held));
  }

  /** The stored intent of an unfinished move, as JSON. */
  intent(folder: string): string | undefined {
    return this.#intents.get(folder);
  }

  /** `null` clears it. */
  setIntent(folder: string, intent: string | null): void {
    if (intent === null) this.#database.run("DELETE FROM intents WHERE folder = ?", folder);
    else this.#database.run("INSERT INTO intents VALUES (?, ?)", folder, intent);
  }

  /** The cached stats of the files directly in `path`, as JSON. */
  stats(folder: string, path: string): string | undefined {
    // Damage can change a value's type.
    const sql = "SELECT data FROM stats WHERE folder = ? AND path = ? AND typeof(data) = 'text'";
    return this.#database.column<string>(sql, folder, path)[0];
  }

  /** `null` forgets them. */
  setStats(folder: string, path: string, data: string | null): void {
    if (data === null) this.#database.run("DELETE FROM stats WHERE folder = ? AND path = ?", folder, path);
    else this.#database.run("INSERT OR REPLACE INTO stats VALUES (?, ?, ?)", folder, path, data);
  }

  forgetStats(): void {
    this.#database.run("DELETE FROM stats");
  }

  /** Every tree that is remembered of a folder, whether or not a session has recorded it. */
  treesOf(folder: string): Hash[] {
    const sql = `SELECT tree FROM folders WHERE id = ?1 UNION SELECT tree FROM captures WHERE folder = ?1
      UNION SELECT seen FROM checkouts WHERE folder = ?1`;
    return this.#database.column(sql, folder);
  }
}
