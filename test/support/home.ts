import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, findDaemon, stopDaemon } from "@respool/client";
import { type DaemonInfo, isRunning, readDaemonInfo } from "@respool/client/home";
import { readyOf, waitFor } from "@respool/client/launch";
import { systemCode } from "@respool/model/errors";
import { onTestFinished } from "vitest";
import { type AtEnd, tempDir, write } from "./files.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));
export const DAEMON = fileURLToPath(new URL("../../dist/daemon.js", import.meta.url));

/** Root ignores permission bits. This takes that power away, and leaves the process the owner of its files. */
const AS_PLAIN_USER = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
}

/** `node` gives flags to the daemon's Node, which `under` runs. */
interface DaemonOptions {
  under?: string[];
  node?: string[];
  env?: Record<string, string>;
}

/** A temporary home, with the built daemon and CLI. Whatever daemon serves it is ended with the test. */
export class TestHome {
  /** A scratch folder that holds the home, the user's own folder, and the checkouts made by `folder`. */
  readonly root: string;
  readonly home: string;
  readonly env: { PATH: string; HOME: string; RESPOOL_HOME: string };
  #folders = 0;

  /** With `afterAll` as `atEnd`, a file's tests can share one home and its daemon. */
  constructor(config?: object, atEnd: AtEnd = onTestFinished) {
    this.root = tempDir(atEnd);
    this.home = join(this.root, "home");
    this.env = { PATH: process.env.PATH ?? "", HOME: join(this.root, "user"), RESPOOL_HOME: this.home };
    mkdirSync(this.env.HOME);
    if (config) {
      mkdirSync(this.home);
      writeFileSync(join(this.home, "config.json"), JSON.stringify(config));
    }
    atEnd(() => this.kill());
  }

  /** A new folder that holds these files. */
  folder(files: Record<string, string | Uint8Array> = {}) {
    const dir = join(this.root, `work${++this.#folders}`);
    mkdirSync(dir);
    write(dir, files);
    return dir;
  }

  /** A client of the daemon, which is started if none runs. A hook or an agent may be starting one too. */
  async connect(options: DaemonOptions = {}) {
    const info = await waitFor(async () => (await findDaemon(this.home)) ?? this.#launch(options), 60_000);
    if (!info) throw new Error("No daemon: another holds the lock, and does not answer.");
    return new Client(info);
  }

  /** `undefined` if another daemon holds the lock. That one may yet serve, or fail. */
  async #launch({ under = [], node = [], env = {} }: DaemonOptions) {
    const [command = "", ...args] = [...under, ...AS_PLAIN_USER, process.execPath, ...node, DAEMON];
    const child = spawn(command, args, { env: { ...this.env, ...env }, stdio: ["ignore", "ignore", "inherit", "ipc"] });
    try {
      return await readyOf<DaemonInfo>(child, (reason) => ({ code: "DAEMON_UNREACHABLE", message: reason, hint: "" }));
    } catch (error) {
      if (systemCode(error) === "ALREADY_RUNNING") return undefined;
      throw new Error(`No daemon: ${JSON.stringify({ error })}`);
    } finally {
      if (child.connected) child.disconnect();
    }
  }

  /** Starts a session in a new folder with these files. */
  async start(files: Record<string, string | Uint8Array> = {}, dir = this.folder(files)) {
    const client = await this.connect();
    const { session: id, head } = await client.init({ dir });
    return { client, dir, id, head, session: client.session(id) };
  }

  /** Starts the CLI, and does not wait for it. */
  spawn(args: string[], { cwd = this.root, env }: RunOptions = {}): ChildProcess {
    const [command = "", ...rest] = [...AS_PLAIN_USER, process.execPath, CLI, ...args];
    return spawn(command, rest, { cwd, env: { ...this.env, ...env } });
  }

  /** Runs the CLI to its end. */
  async run(args: string[], options: RunOptions = {}) {
    const child = this.spawn(args, options);
    const [out, err]: [Buffer[], Buffer[]] = [[], []];
    child.stdout?.on("data", (chunk) => out.push(chunk));
    child.stderr?.on("data", (chunk) => err.push(chunk));
    child.stdin?.on("error", () => {}).end(options.input);
    const [code] = await once(child, "close");
    return {
      code: code as number | null,
      stdout: Buffer.concat(out).toString(),
      stderr: Buffer.concat(err).toString(),
    };
  }

  /** Runs the CLI with `--json`, and gives what it printed, be that a reply or `{error}`. */
  async json(args: string[], options: RunOptions = {}) {
    return JSON.parse((await this.run(["--json", ...args], options)).stdout);
  }

  /** The id of every daemon that a command started in this home, whether it serves or not. Linux only. */
  daemons() {
    const isDaemon = (pid: string) => {
      try {
        if (!readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").includes(DAEMON)) return false;
        return readlinkSync(`/proc/${pid}/cwd`) === this.home;
      } catch {
        return false;
      }
    };
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && isDaemon(name))
      .map(Number);
  }

  /** The names of the files in `packs/`. */
  packs() {
    const dir = join(this.home, "packs");
    return existsSync(dir) ? readdirSync(dir).sort() : [];
  }

  /** The size of the store's files. Stop the daemon first, or SQLite's log counts too. */
  storeBytes() {
    const files = ["store.db", "store.db-wal", ...this.packs().map((name) => join("packs", name))];
    return files.reduce(
      (sum, file) => sum + (statSync(join(this.home, file), { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  }

  async stop() {
    await stopDaemon(this.home);
  }

  /** Ends the daemon with SIGKILL, and waits until it has gone. */
  async kill() {
    const info = await findDaemon(this.home);
    if (info) process.kill(info.pid, "SIGKILL");
    if (info) await this.ended(info.pid);
  }

  async ended(pid = readDaemonInfo(this.home)?.pid) {
    if (pid && !(await waitFor(() => !isRunning(pid) || undefined, 30_000)))
      throw new Error(`Process ${pid} has not ended.`);
  }
}
