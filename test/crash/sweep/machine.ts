import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { fileURLToPath } from "node:url";
import { Client } from "@respool/client";
import type { DaemonInfo } from "@respool/client/home";
import { type Failure, RespoolError } from "@respool/model";
import { socketTransport } from "../../../packages/client/src/socket-transport.ts";
import { type DiskState, readState, restoreState } from "./disk-state.ts";
import { GO, type Step, Steps } from "./steps.ts";

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** Compiles the library that intercepts calls, and gives its path. */
export function compileIntercept(dir: string) {
  const library = join(dir, "intercept.so");
  execFileSync("cc", ["-shared", "-fPIC", "-O1", "-Wall", "-o", library, here("intercept.c"), "-ldl", "-lpthread"]);
  return library;
}

/** A folder that holds a home and checkouts, and the process that serves them. */
export class Machine {
  readonly root: string;
  readonly home: string;
  /** The checkout. */
  readonly dir: string;
  /** What the process has printed since the last `restore`. */
  output = "";
  readonly #library: string | undefined;
  #child: ChildProcess | undefined;
  #client: Client | undefined;
  #onStep: (call: string, path: string) => number = () => GO;

  /** Without a `library`, its calls cannot be intercepted. */
  constructor(root: string, library?: string) {
    [this.root, this.home, this.dir] = [root, join(root, "home"), join(root, "work")];
    this.#library = library;
  }

  get client() {
    if (!this.#client) throw new Error(`No daemon runs. ${this.output.slice(-1500)}`);
    return this.#client;
  }

  get isRunning() {
    return this.#client !== undefined;
  }

  get pid() {
    return this.#child?.pid;
  }

  /** The checkout's session. */
  get session() {
    return this.client.session("current", { cwd: this.dir, author: "ada" });
  }

  /** Starts the process, if none runs, and no daemon in it. */
  async boot() {
    if (this.#child) return this.#child;
    const env = { PATH: process.env.PATH, HOME: join(this.root, "user"), LD_PRELOAD: this.#library };
    const child = spawn(
      process.execPath,
      ["--expose-gc", "--max-semi-space-size=64", "--import", "tsx", here("subject.ts"), this.home],
      {
        env: { ...env, SWEEP_ROOT: this.root },
        stdio: ["ignore", "pipe", "pipe", "ipc", "pipe"],
      },
    );
    this.#child = child;
    child.on("close", () => ([this.#child, this.#client] = [undefined, undefined])).on("error", () => {});
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => (this.output += text));
    const channel = child.stdio[4] as Duplex;
    createInterface(channel)
      .on("error", () => {})
      .on("line", (line) => {
        const space = line.indexOf(" ");
        channel.write(Buffer.of(this.#onStep(line.slice(0, space), line.slice(space + 1))));
      });
    await this.#answer(child);
    return child;
  }

  async start() {
    if (this.#client) return;
    const info = await this.#order("start");
    this.#client = info && new Client({ ...info, transport: socketTransport });
  }

  async stop() {
    if (!this.#client) return;
    this.#client = undefined;
    await this.#order("stop");
  }

  async kill() {
    const child = this.#child;
    if (child?.kill("SIGKILL")) await once(child, "close");
  }

  /** Runs `action`, during which `decide` answers each step. */
  async intercept<T>(decide: (step: Step) => number, action: () => Promise<T>) {
    await this.boot();
    const steps = new Steps();
    this.#onStep = (call, path) => decide(steps.next(call, path));
    writeFileSync(`${this.root}.armed`, "");
    try {
      return await action();
    } finally {
      this.#onStep = () => GO;
      rmSync(`${this.root}.armed`, { force: true });
    }
  }

  read(earlier?: DiskState) {
    return readState(this.root, earlier);
  }

  /** Stops the daemon, and makes the files as they were in `state`. */
  async restore(state: DiskState) {
    await this.stop();
    this.output = "";
    mkdirSync(this.root, { recursive: true });
    restoreState(this.root, state);
  }

  /** The files under the root that the process has open. SQLite's driver keeps its own until they are collected. */
  openFiles() {
    const fds = `/proc/${this.pid}/fd`;
    return (this.pid ? readdirSync(fds) : []).flatMap((fd) => {
      try {
        const path = readlinkSync(join(fds, fd));
        return path.startsWith(`${this.root}/`) && !path.includes("/store.db") ? [path] : [];
      } catch {
        return [];
      }
    });
  }

  async #order(order: "start" | "stop") {
    const child = await this.boot();
    child.send(order);
    return this.#answer(child);
  }

  #answer(child: ChildProcess) {
    return new Promise<DaemonInfo | undefined>((resolve, reject) => {
      const ended = () => reject(new Error(`The process ended. ${this.output.slice(-1500)}`));
      child.once("close", ended).once("message", ({ info, error }: { info?: DaemonInfo; error?: Failure }) => {
        child.off("close", ended);
        if (error) reject(new RespoolError(error.code, error.message, error.hint));
        else resolve(info);
      });
    });
  }
}
