import { spawn } from "node:child_process";
import { devNull } from "node:os";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf, RespoolError } from "@respool/model";

/** No hook or monitor of the repository runs, and objects are read as they are. */
const FLAGS = ["--no-replace-objects", "-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor=false"];
/** The daemon may have been started from a git hook, whose variables name another repository or index. */
const FOREIGN = /^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|EXEC_PATH$)/;

interface Ended {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** The user's git, run in one folder with no shell. */
export class Git {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** What it printed, without the last newline. Throws `GIT_FAILED`. */
  async run(args: string[], input?: AsyncIterable<Buffer | string>): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, input);
    if (ok) return stdout;
    throw new RespoolError("GIT_FAILED", `\`git ${args[0]}\` failed: ${stderr}`, "No branch was made.");
  }

  /** The records of a command that was given `-z`. */
  async records(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").slice(0, -1);
  }

  async attempt(args: string[], input?: AsyncIterable<Buffer | string>): Promise<Ended> {
    const inherited = Object.entries(process.env).filter(([name]) => !FOREIGN.test(name));
    const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0" };
    const child = spawn("git", [...FLAGS, ...args], { cwd: this.dir, env, windowsHide: true });
    const closed = new Promise<number | null>((resolve, reject) => {
      child.once("close", resolve).once("error", (cause) => {
        const hint = "This one command needs git on the daemon's PATH. Install it, and run `respool stop`.";
        reject(new RespoolError("GIT_FAILED", `Cannot run git in ${this.dir}: ${messageOf(cause)}.`, hint, { cause }));
      });
    });
    let failure: unknown;
    const guarded = async function* (): AsyncGenerator<Buffer | string> {
      try {
        yield* input ?? [];
      } catch (error) {
        // At a stream that merely ends early, git would leave a crash report in the repository.
        if (error instanceof RespoolError) failure = error;
        child.kill();
        throw error;
      }
    };
    // If git stops reading, its own message says why.
    const fed = pipeline(Readable.from(guarded()), child.stdin).catch(() => {});
    const [code, stdout, stderr] = await Promise.all([closed, buffer(child.stdout), buffer(child.stderr), fed]);
    if (failure) throw failure;
    return { ok: code === 0, stdout: stdout.toString().replace(/\n$/, ""), stderr: stderr.toString().trim() };
  }
}
