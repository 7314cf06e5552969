import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, connect } from "@respool/client";
import type { LaunchReport } from "@respool/client/launch";
import { type AtEnd, tempDir } from "../support/files.ts";
import { DAEMON } from "../support/home.ts";

/** Milliseconds after which anything that the soak waits for counts as hung. */
export const PATIENCE = 180_000;

/** A daemon's process, which may not be ready yet. */
export interface Started {
  child: ChildProcess;
  /** `undefined` if it ended without a word. */
  report: Promise<LaunchReport | undefined>;
}

/** A home and its folders. Its daemons are children of this process, so they can be killed before they are ready. */
export class Site {
  readonly root: string;
  readonly home: string;
  readonly #node: string[];
  readonly #running = new Set<ChildProcess>();
  #client: Client | undefined;

  /** `node` gives flags to the daemons' Node. */
  constructor(atEnd: AtEnd, node: string[] = []) {
    this.root = tempDir(atEnd);
    this.home = this.folder("home");
    this.#node = node;
    atEnd(() => this.kill());
  }

  get client(): Client {
    return this.#client ?? assert.fail("No daemon has been started.");
  }

  /** The one daemon that runs. */
  get daemon(): ChildProcess {
    assert.equal(this.#running.size, 1, "one daemon runs");
    return [...this.#running][0] as ChildProcess;
  }

  folder(name: string): string {
    mkdirSync(join(this.root, name));
    return join(this.root, name);
  }

  spawn(): Started {
    const log = openSync(join(this.root, "output"), "a");
    const env = { PATH: process.env.PATH, HOME: join(this.root, "user"), RESPOOL_HOME: this.home };
    const child = spawn(process.execPath, [...this.#node, DAEMON], { env, stdio: ["ignore", log, log, "ipc"] });
    closeSync(log);
    this.#running.add(child.once("exit", () => this.#running.delete(child)));
    const report = new Promise<LaunchReport | undefined>((resolve) => {
      child.once("message", (message) => resolve(message as LaunchReport)).once("close", () => resolve(undefined));
    });
    return { child, report };
  }

  /** Starts this many daemons at once. Exactly one must serve, and the others must end. */
  async start(rivals = 1): Promise<void> {
    const reports = await Promise.all(
      Array.from({ length: rivals }, async () => {
        const started = this.spawn();
        const ended = once(started.child, "exit");
        const report = (await started.report) ?? assert.fail(`The daemon ended as it started.\n${this.output}`);
        if ("ready" in report) return [report.ready];
        assert.equal(report.error.code, "ALREADY_RUNNING", report.error.message);
        await ended;
        return [];
      }),
    );
    const [info, ...others] = reports.flat();
    assert.ok(info && others.length === 0, "one daemon serves");
    assert.equal(JSON.parse(readFileSync(join(this.home, "daemon.json"), "utf8")).pid, this.daemon.pid);
    this.#client = await connect({ home: this.home });
  }

  /** Sends SIGKILL at once, and resolves when the daemon has gone. */
  async kill(): Promise<void> {
    await Promise.all([...this.#running].map((child) => child.kill("SIGKILL") && once(child, "exit")));
  }

  /** What its daemons have printed besides failures to reach a peer, which is nothing unless they met a bug. */
  get output(): string {
    return readFileSync(join(this.root, "output"), "utf8").replace(/^.*"code":"PEER_FAILED".*\n/gm, "");
  }

  async requireSound(): Promise<void> {
    const { ok, problems } = await this.client.verify();
    assert.deepEqual({ ok, problems, output: this.output }, { ok: true, problems: [], output: "" });
  }
}

/** Runs `task`, and then the clean-ups that it registered, last first. They also start if the process exits. */
export async function withCleanUp<T>(task: (atEnd: AtEnd) => Promise<T>): Promise<T> {
  const cleanUps: Parameters<AtEnd>[0][] = [];
  const atExit = (): void => {
    for (const cleanUp of cleanUps) void cleanUp();
  };
  process.once("exit", atExit);
  try {
    return await task((cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    process.off("exit", atExit);
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** Fails if `work` hangs. */
export function inTime<T>(what: string, work: Promise<T>, patience = PATIENCE): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${what} did not end within ${patience / 1000} s.`)), patience);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
