import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { folderWith, freePort, ServerProcess } from "./process.ts";

const DEBIAN = "/usr/lib/postgresql";
export const DATABASE_PASSWORD = "pg-test-password";

/** The folder of PostgreSQL's programs: `POSTGRES_BIN`, Debian's newest, or one on PATH. */
export function postgresFolder(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return folderWith("initdb", [process.env.POSTGRES_BIN, ...versions.map((version) => join(DEBIAN, version, "bin"))]);
}

/** A real PostgreSQL server on loopback, in a temporary folder. */
export class PostgresServer {
  readonly #bin: string;
  readonly #root = mkdtempSync(join(tmpdir(), "respool-postgres-"));
  /** It refuses to run as root. */
  readonly #user = process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;
  readonly port: number;
  #process: ServerProcess | undefined;
  #databases = 0;

  private constructor(bin: string, port: number) {
    this.#bin = bin;
    this.port = port;
  }

  static async create(): Promise<PostgresServer> {
    const bin = postgresFolder();
    if (!bin)
      throw new Error("PostgreSQL is not installed. On Debian: apt-get install postgresql. Or set POSTGRES_BIN.");
    const server = new PostgresServer(bin, await freePort());
    const [root, user] = [server.#root, server.#user];
    writeFileSync(join(root, "password"), DATABASE_PASSWORD);
    if (user) for (const path of [root, join(root, "password")]) chownSync(path, user.uid, user.gid);
    const flags = ["-D", "data", "-U", "hub", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync"];
    await promisify(execFile)(join(bin, "initdb"), flags, { cwd: root, ...user, env: { LANG: "C.UTF-8" } });
    await server.start();
    return server;
  }

  get pid(): number {
    return this.#process?.child.pid ?? 0;
  }

  async start(): Promise<void> {
    const flags = ["-D", "data", "-h", "127.0.0.1", "-p", `${this.port}`, "-k", ""];
    const options = { cwd: this.#root, ...this.#user, env: { LANG: "C.UTF-8" } };
    this.#process = new ServerProcess(join(this.#bin, "postgres"), flags, options, "SIGQUIT");
    await this.#process.until(() => query(this.#urlOf("postgres"), "SELECT 1"));
  }

  /** With SIGQUIT it stops as in a crash, and has to recover from its log. */
  async stop(signal: "SIGINT" | "SIGQUIT" = "SIGQUIT"): Promise<void> {
    await this.#process?.stop(signal);
  }

  /** The URL of a new, empty database. */
  async database(): Promise<string> {
    const name = `hub${++this.#databases}`;
    await query(this.#urlOf("postgres"), `CREATE DATABASE ${name}`);
    return this.#urlOf(name);
  }

  /** Runs one of its client programs, such as `pg_dump`. */
  async run(program: string, ...args: string[]): Promise<void> {
    await promisify(execFile)(join(this.#bin, program), args);
  }

  async close(): Promise<void> {
    await this.stop();
    rmSync(this.#root, { recursive: true, force: true });
  }

  #urlOf(name: string): string {
    return `postgres://hub:${DATABASE_PASSWORD}@127.0.0.1:${this.port}/${name}`;
  }
}

export async function query(url: string, text: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

function idOfNobody(flag: string): number {
  return Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
}
