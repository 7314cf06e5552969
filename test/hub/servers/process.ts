import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";

const KEPT_OUTPUT = 4_000_000;

/** A server's process, with what it has printed. It ends with this one at the latest. */
export class ServerProcess {
  readonly child: ChildProcess;
  readonly ended: Promise<number | null>;
  stdout = "";
  stderr = "";

  constructor(command: string, args: string[], options: SpawnOptions = {}, lastSignal: NodeJS.Signals = "SIGKILL") {
    this.child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const name of ["stdout", "stderr"] as const)
      this.child[name]?.on("data", (data) => (this[name] = (this[name] + data).slice(-KEPT_OUTPUT)));
    const kill = () => this.child.kill(lastSignal);
    process.setMaxListeners(0).once("exit", kill);
    this.ended = once(this.child, "close")
      .then(([code]) => code)
      .finally(() => process.off("exit", kill));
  }

  /** Tries `check` until it gives something. It fails if the process ends first. */
  async until<T>(check: () => Promise<T | undefined | false>): Promise<T> {
    for (const end = performance.now() + 120_000; performance.now() < end; await setTimeout(25)) {
      const found = await check().catch(() => undefined);
      if (found) return found;
      if (this.child.exitCode !== null || this.child.signalCode !== null) break;
    }
    throw new Error(`${this.child.spawnfile} did not start:\n${this.stdout.slice(-2000)}${this.stderr.slice(-4000)}`);
  }

  stop(signal: NodeJS.Signals): Promise<number | null> {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Each test worker has a range of its own, below the ports that outgoing connections get. */
const FIRST_PORT = 12_000 + 1000 * (Number(process.env.VITEST_POOL_ID ?? 0) % 8);
let ports = Math.floor(Math.random() * 1000);

/** A port that is still free when its server starts again. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer().listen(FIRST_PORT + (++ports % 1000), "127.0.0.1");
    if (!(await once(server, "listening").catch(() => undefined))) continue;
    const { port } = server.address() as AddressInfo;
    await once(server.close(), "close");
    return port;
  }
}

/** The first of `folders`, or of those on PATH, that has the program. */
export function folderWith(program: string, folders: (string | undefined)[]): string | undefined {
  const all = [...folders, ...(process.env.PATH ?? "").split(delimiter)];
  return all.find((folder) => folder && existsSync(join(folder, program)));
}
