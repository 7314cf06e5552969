import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, findDaemon, stopDaemon } from "@respool/client";
import { shellLine } from "@respool/model/shell-line";
import { afterAll, beforeAll } from "vitest";
import { write } from "../support/files.ts";
import { CLI, type RunOptions } from "../support/home.ts";
import { follow } from "./running.ts";

type Files = Record<string, string | Uint8Array>;

export type Project = Awaited<ReturnType<World["project"]>>;

/** A home and a daemon that one file's tests share, each in its own folder. `TestHome` is for a single test. */
export class World {
  root = "";
  client!: Client;
  readonly #children: ChildProcess[] = [];

  constructor() {
    beforeAll(async () => {
      this.root = realpathSync(mkdtempSync(join(tmpdir(), "respool-test-")));
      mkdirSync(this.env.HOME);
      const { stderr } = await this.run(["serve", "--detach"]);
      const daemon = await findDaemon(this.env.RESPOOL_HOME);
      if (!daemon) throw new Error(`No daemon: ${stderr}`);
      this.client = new Client(daemon);
    });
    afterAll(async () => {
      for (const child of this.#children) child.kill("SIGKILL");
      await stopDaemon(this.env.RESPOOL_HOME);
      rmSync(this.root, { recursive: true, force: true });
    });
  }

  get env() {
    const [HOME, RESPOOL_HOME] = [join(this.root, "user"), join(this.root, "home")];
    return { PATH: process.env.PATH, HOME, RESPOOL_HOME, RESPOOL_AUTHOR: "dev" };
  }

  folder(files: Files = {}) {
    const dir = mkdtempSync(join(this.root, "work-"));
    write(dir, files);
    return dir;
  }

  /** A session in a new folder, with the CLI bound to that folder. */
  async project(files: Files = {}) {
    const dir = this.folder(files);
    const { session: id } = await this.client.init({ dir, author: "dev" });
    return {
      dir,
      session: this.client.session(id, { author: "dev" }),
      write: (changes: Files) => write(dir, changes),
      run: (args: string[], options?: RunOptions) => this.run(args, { cwd: dir, ...options }),
      json: (args: string[], options?: RunOptions) => this.json(args, { cwd: dir, ...options }),
    };
  }

  /** Starts the CLI with its standard input open. */
  start(args: string[], options?: RunOptions) {
    return this.#spawn(process.execPath, [CLI, ...args], options);
  }

  /** Starts the CLI on a pseudo-terminal of 100 by 24, through util-linux's `script`. */
  onTerminal(args: string[], { cwd, env }: RunOptions = {}) {
    const line = `stty cols 100 rows 24; exec ${shellLine([process.execPath, CLI, ...args])}`;
    return this.#spawn("script", ["-qefc", line, "/dev/null"], { cwd, env: { TERM: "xterm", PAGER: "", ...env } });
  }

  run(args: string[], options: RunOptions = {}) {
    const { child, done } = this.start(args, options);
    child.stdin?.end(options.input);
    return done;
  }

  async json(args: string[], options?: RunOptions) {
    return JSON.parse((await this.run(["--json", ...args], options)).stdout);
  }

  #spawn(command: string, args: string[], { cwd = this.root, env }: RunOptions = {}) {
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env } });
    this.#children.push(child);
    return follow(child);
  }
}
