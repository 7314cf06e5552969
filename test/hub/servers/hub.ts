import { fileURLToPath } from "node:url";
import { freePort, ServerProcess } from "./process.ts";

const CLI = fileURLToPath(new URL("../../../dist/cli.cjs", import.meta.url));
export const HUB_TOKEN = "the-hubs-own-test-token";

export interface HubOptions {
  home: string;
  database?: string;
  objects?: string;
  quota?: string;
  port?: number;
  env?: Record<string, string>;
}

/** The built `respool hub`, on loopback. */
export class TestHub {
  readonly url: string;
  readonly #options: HubOptions & { port: number };
  #process: ServerProcess | undefined;
  pid = 0;

  private constructor(options: HubOptions & { port: number }) {
    this.#options = options;
    this.url = `http://127.0.0.1:${options.port}`;
  }

  static async create(options: HubOptions): Promise<TestHub> {
    const hub = new TestHub({ ...options, port: options.port ?? (await freePort()) });
    await hub.start();
    return hub;
  }

  /** All that it has logged since it last started. */
  get log(): string {
    return this.#process?.stderr ?? "";
  }

  /** Resolves once it listens. It may not be ready. */
  async start(): Promise<void> {
    const { home, env, ...flags } = this.#options;
    const args = Object.entries(flags).flatMap(([name, value]) =>
      value === undefined ? [] : [`--${name}`, `${value}`],
    );
    const environment = {
      HOME: home,
      RESPOOL_HOME: home,
      RESPOOL_HUB_TOKEN: HUB_TOKEN,
      AWS_EC2_METADATA_DISABLED: "true",
      ...env,
    };
    const running = new ServerProcess(process.execPath, [CLI, "--json", "hub", ...args], { env: environment });
    this.#process = running;
    this.pid = await running.until(async () => JSON.parse(running.stdout).pid);
  }

  /** With SIGTERM it drains. Gives the command's exit code. */
  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGKILL"): Promise<number | null | undefined> {
    const child = this.#process?.child;
    if (child?.exitCode !== null || child.signalCode !== null) return this.#process?.ended;
    if (signal === "SIGKILL") process.kill(this.pid, signal);
    else child.kill(signal);
    return this.#process?.ended;
  }

  /** Calls a route, such as `GET /ready`. */
  async call<T = Record<string, unknown>>(route: string, body?: object, token: string | null = HUB_TOKEN) {
    const [method, path] = route.split(" ");
    const headers = token === null ? undefined : { authorization: `Bearer ${token}` };
    const reply = await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const isJson = reply.headers.get("content-type")?.includes("json");
    return { status: reply.status, bytes, json: (isJson ? JSON.parse(bytes.toString()) : undefined) as T };
  }

  /** The value of one series, such as `respool_hub_connections`. */
  async metric(series: string): Promise<number> {
    const lines = (await this.call("GET /metrics", undefined, null)).bytes.toString().split("\n");
    return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length) ?? 0);
  }
}
