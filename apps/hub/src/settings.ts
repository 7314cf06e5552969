import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RespoolError, systemCode } from "@respool/model";
import { newToken } from "@respool/server";
import { syncName } from "@respool/store";
import { HubStore } from "./storage/hub-store.ts";
import { databasePacks, type Packs } from "./storage/packs.ts";
import type { Sql } from "./storage/sql.ts";
import { Sqlite } from "./storage/sqlite.ts";

const DEFAULT_QUOTA = 5e9;
const S3_OPTIONS = ["endpoint", "region"];

export interface Settings {
  /** The embedded store is in its folder `hub`. With a `database`, nothing is. */
  home: string;
  host?: string;
  port?: number;
  database?: string;
  objects?: string;
  /** In bytes, for each session that has none of its own. */
  quota?: number;
  token?: string;
}

/** The store that the settings name. It reaches no server yet, and loads only the drivers that it needs. */
export async function openStore({ home, database, objects, quota = DEFAULT_QUOTA }: Settings): Promise<HubStore> {
  // A URL is never quoted, since it may hold a password.
  if (
    database !== undefined &&
    !(/^postgres(ql)?:\/\//.test(database) && URL.canParse(database.replace(/@\//, "@host/")))
  )
    throw badUrl("--database", "postgres://user:password@host:5432/name");
  const bucket = objects !== undefined && URL.canParse(objects) ? new URL(objects) : undefined;
  if (objects !== undefined && !isBucket(bucket))
    throw badUrl("--objects", "s3://bucket/prefix?endpoint=https://host&region=name");
  const s3: Packs | undefined = bucket && new (await import("./storage/s3-packs.ts")).S3Packs(bucket);
  const sql: Sql = database
    ? new (await import("./storage/postgres.ts")).Postgres(database)
    : new Sqlite(join(folderIn(home), "hub.db"));
  return new HubStore(sql, s3 ?? databasePacks(sql), quota);
}

/** The token that manages the hub. With none given, an embedded hub makes one, and keeps it in `file`. */
export function tokenOf({ home, database, token }: Settings): { token: string; file?: string } {
  if (token && /^[!-~]+$/.test(token)) return { token };
  if (token || database) {
    const message = token
      ? "RESPOOL_HUB_TOKEN must be ASCII, with no spaces."
      : "With `--database`, a hub needs RESPOOL_HUB_TOKEN.";
    throw new RespoolError("BAD_CONFIG", message, "Give every hub the same secret, as from `openssl rand -hex 24`.");
  }
  const file = join(folderIn(home), "token");
  try {
    const kept = readFileSync(file, "utf8").trim();
    if (kept) return { token: kept, file };
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw error;
  }
  const made = newToken();
  writeFileSync(file, `${made}\n`, { mode: 0o600, flush: true });
  syncName(file);
  return { token: made, file };
}

function isBucket(url: URL | undefined): boolean {
  if (url?.protocol !== "s3:" || !url.hostname || url.port || /%(?![\da-f]{2})/i.test(url.href)) return false;
  const endpoint = url.searchParams.get("endpoint") ?? "https://host";
  const isKnown = [...url.searchParams.keys()].every((name) => S3_OPTIONS.includes(name));
  return isKnown && /^https?:\/\//.test(endpoint) && URL.canParse(endpoint);
}

function folderIn(home: string): string {
  const folder = join(home, "hub");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function badUrl(flag: string, form: string): RespoolError {
  return new RespoolError("BAD_CONFIG", `The URL of \`${flag}\` is malformed.`, `It has the form ${form}.`);
}
