import { systemCode } from "@respool/model";
import pg from "pg";
import { Notices } from "./notices.ts";
import { Outage } from "./outage.ts";
import type { Sql, Statement, Steps } from "./sql.ts";

const CONNECTIONS = 10;
const CONNECT_TIMEOUT = 10_000;
const QUERY_TIMEOUT = 20_000;
/** A server may be set to answer before it has synced. And a hub that hangs must not keep a session locked. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;
/** The key is "respool" in ASCII. */
const LOCK = "SELECT pg_advisory_xact_lock(32199698087243628)";
/** A wrong role or password, an unknown database, or a missing privilege. */
const REFUSALS = /^(28...|3D000|3F000|42501)$/;

/** A database that any number of hubs share. */
export class Postgres implements Sql {
  readonly #pool: pg.Pool;
  readonly #notices: Notices;

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    const settings: pg.ClientConfig = {
      connectionString: url,
      fallback_application_name: "respool hub",
      connectionTimeoutMillis: CONNECT_TIMEOUT,
      query_timeout: QUERY_TIMEOUT,
      keepAlive: true,
      types,
    };
    this.#pool = new pg.Pool({ ...settings, max: CONNECTIONS });
    // A connection that breaks also fails whatever uses it.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    this.#notices = new Notices(settings, this.#pool);
  }

  async read<Row>(...[text, ...values]: Statement): Promise<Row[]> {
    return (await this.#pool.query(text, values).catch(failed)).rows as Row[];
  }

  async write<T>(steps: Steps<T>, isExclusive = false): Promise<T> {
    const client = await this.#pool.connect().catch(failed);
    const run = async ([text, ...values]: Statement): Promise<unknown[]> =>
      (await client.query(text, values).catch(failed)).rows;
    let isSound = true;
    try {
      await run([isExclusive ? `${BEGIN}; ${LOCK}` : BEGIN]);
      let step = steps.next([]);
      while (!step.done) step = steps.next(await run(step.value));
      await run(["COMMIT"]);
      return step.value;
    } catch (error) {
      isSound =
        !(error instanceof Outage) &&
        (await run(["ROLLBACK"]).then(
          () => true,
          () => false,
        ));
      throw error;
    } finally {
      client.release(!isSound);
    }
  }

  notify(session?: string): void {
    this.#notices.send(session);
  }

  listen(heard: (session?: string) => void): void {
    this.#notices.listen(heard);
  }

  async close(): Promise<void> {
    await this.#notices.close();
    await this.#pool.end();
  }
}

function failed(cause: unknown): never {
  throw new Outage("database", cause, REFUSALS.test(systemCode(cause) ?? ""));
}
