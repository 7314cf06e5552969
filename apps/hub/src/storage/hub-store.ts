import { RespoolError } from "@respool/model";
import { Documents } from "./documents.ts";
import { Invites } from "./invites.ts";
import { type Meta, migrate, READ_META, requireKnownFormat } from "./migrations.ts";
import { Objects } from "./objects.ts";
import { Outage } from "./outage.ts";
import type { Packs } from "./packs.ts";
import { Sessions } from "./sessions.ts";
import { rows, type Sql } from "./sql.ts";

/** All that a hub keeps, over either database and either place for packs. */
export class HubStore {
  readonly sessions: Sessions;
  readonly invites: Invites;
  readonly documents: Documents;
  readonly objects: Objects;
  readonly sql: Sql;
  readonly #packs: Packs;
  #meta: Meta | undefined;

  constructor(sql: Sql, packs: Packs, defaultQuota: number) {
    this.sql = sql;
    this.#packs = packs;
    this.sessions = new Sessions(sql, defaultQuota);
    this.invites = new Invites(sql);
    this.documents = new Documents(sql, this.sessions);
    this.objects = new Objects(sql, this.sessions, packs);
  }

  /** The same for every hub on the database. Empty until that has been checked. */
  get id(): string {
    return this.#meta?.id ?? "";
  }

  /** Throws unless the database can be used. The first check that reaches it migrates it. */
  async checkDatabase(): Promise<void> {
    const known = this.#meta;
    this.#meta ??= await this.sql.write(migrate(), true);
    const [meta] = known ? await this.sql.read<Meta>(READ_META) : [this.#meta];
    if (meta?.id !== this.id) throw new Outage("database", "it is now another hub's");
    requireKnownFormat(meta);
    this.#meta = meta;
  }

  /** Throws unless the packs can be used, and are this database's. Call it once that has been checked. */
  async checkPacks(): Promise<void> {
    const { kind } = this.#packs;
    let settled = this.#meta?.packs;
    if (!settled || settled === kind) await this.#packs.claim(this.id, !settled);
    if (!settled) {
      const sql = "UPDATE hub_meta SET packs = coalesce(packs, $1) RETURNING id, format, packs";
      [this.#meta] = await this.sql.write(rows<Meta>(sql, kind));
      settled = this.#meta?.packs;
    }
    if (settled === kind) return;
    const [place, hint] = settled === "s3" ? ["S3", "Give `--objects`."] : ["its database", "Leave out `--objects`."];
    throw new RespoolError("BAD_CONFIG", `This hub keeps its objects in ${place}.`, hint);
  }

  /** The session's row goes last, so that a removal which is cut short can be repeated. */
  async removeSession(id: string): Promise<void> {
    await this.sessions.get(id);
    await this.sessions.empty(id);
    await this.#packs.removeAll(id);
    await this.sessions.remove(id);
  }

  async close(): Promise<void> {
    this.#packs.close();
    await this.sql.close();
  }
}
