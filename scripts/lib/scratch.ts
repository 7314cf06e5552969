import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, connect, stopDaemon } from "@respool/client";
import { readDaemonInfo } from "@respool/client/home";
import "./exit-on-signals.ts";
import { ROOT } from "./programs.mjs";

export const DAEMON_SCRIPT = join(ROOT, "dist/daemon.js");

export interface ScratchDaemon {
  client: Client;
  home: string;
  /** Stops the daemon, and removes its home. */
  close(): Promise<void>;
}

/** A temporary folder. It goes, with the daemons of its homes, on `close` or when this process exits. */
export class Scratch {
  readonly root: string;
  readonly #homes: string[] = [];
  #folders = 0;

  constructor(purpose: string) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), `respool-${purpose}-`)));
    process.once("exit", this.close);
  }

  /** A new, empty folder. */
  folder(name: string): string {
    const dir = join(this.root, `${name}-${++this.#folders}`);
    mkdirSync(dir);
    return dir;
  }

  /** A new folder to use as `RESPOOL_HOME`. */
  home(): string {
    const home = this.folder("home");
    this.#homes.push(home);
    return home;
  }

  /** Starts the built daemon in a new home. Its client keeps its connection alive. */
  async daemon(): Promise<ScratchDaemon> {
    const home = this.home();
    const client = await connect({ home, script: DAEMON_SCRIPT });
    const close = async (): Promise<void> => {
      await stopDaemon(home);
      remove(home);
    };
    return { client, home, close };
  }

  readonly close = (): void => {
    process.off("exit", this.close);
    for (const home of this.#homes) {
      const daemon = readDaemonInfo(home);
      if (daemon) process.kill(daemon.pid, "SIGKILL");
    }
    remove(this.root);
  };
}

/** Retries, as a process that was just killed may still be writing there. */
export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}
