import { spawn } from "node:child_process";

/** Its input ends when the daemon does, however that happens. */
const SCRIPT = 'read target || exit; read _; kill -s KILL -- "$target"';

/**
 * Ends a process when the daemon is killed, and so cannot end it. Windows does that by itself for the children of Node.
 * Make one before the process starts, and `release` it once that has ended.
 */
export class Tether {
  readonly #keeper =
    process.platform === "win32"
      ? undefined
      : spawn("/bin/sh", ["-c", SCRIPT], { cwd: "/", stdio: ["pipe", "ignore", "ignore"], detached: true });

  constructor() {
    // Without a shell, or room for one, the command still runs.
    this.#keeper?.on("error", () => {}).stdin?.on("error", () => {});
  }

  /** Names the process, or with `group`, the group that it leads. */
  tie(pid: number | undefined, { group = false } = {}): void {
    if (pid !== undefined) this.#keeper?.stdin?.write(`${group ? -pid : pid}\n`);
  }

  release(): void {
    if (this.#keeper?.pid !== undefined) this.#keeper.kill("SIGKILL");
  }
}
