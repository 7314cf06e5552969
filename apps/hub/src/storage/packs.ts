import { rows, type Sql } from "./sql.ts";

/** Where the bytes of objects go, several to a pack. Each method throws an `Outage` if that store fails. */
export interface Packs {
  readonly kind: "database" | "s3";
  /** Makes sure that this is where the hub `id` keeps its packs. If `isNew`, no hub has settled that yet. */
  claim(id: string, isNew: boolean): Promise<void>;
  /** Resolves once the store has acknowledged it. */
  put(session: string, pack: string, data: Uint8Array): Promise<void>;
  /** `undefined` if there is no such pack. */
  read(session: string, pack: string, start: number, length: number): Promise<Uint8Array | undefined>;
  remove(session: string, pack: string): Promise<void>;
  removeAll(session: string): Promise<void>;
  close(): void;
}

/** Packs in a table of the hub's database. */
export function databasePacks(sql: Sql): Packs {
  return {
    kind: "database",
    async claim() {},
    async put(session, pack, data) {
      await sql.write(rows("INSERT INTO hub_packs VALUES ($1, $2, $3)", session, pack, data));
    },
    async read(session, pack, start, length) {
      const text = "SELECT substr(data, $3, $4) AS data FROM hub_packs WHERE session = $1 AND id = $2";
      return (await sql.read<{ data: Uint8Array }>(text, session, pack, start + 1, length))[0]?.data;
    },
    async remove(session, pack) {
      await sql.write(rows("DELETE FROM hub_packs WHERE session = $1 AND id = $2", session, pack));
    },
    async removeAll(session) {
      await sql.write(rows("DELETE FROM hub_packs WHERE session = $1", session));
    },
    close() {},
  };
}
