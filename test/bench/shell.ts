import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";

/** Ends a command's output on each stream, and is followed by its exit code in three digits. */
const END = randomUUID();
const TRAILER = END.length + 3;

/**
 * A waiting `sh` that runs commands, one call at a time. Forking the benchmark itself would add milliseconds to each
 * of a peer's commands, and page faults to the next call to Respool. It ends when this process does.
 */
export class Shell {
  readonly #child: ChildProcessWithoutNullStreams;

  /** Commands get `env` and nothing more. */
  constructor(cwd: string, env: NodeJS.ProcessEnv) {
    this.#child = spawn("sh", { cwd, env });
    this.#child.stdin.write("unset PWD OLDPWD SHLVL\n");
    this.#keepAlive(false);
  }

  /** Runs commands in turn, and gives their stdout. If one fails, the error holds all that was printed. */
  async bytes(...commands: string[][]): Promise<Buffer> {
    const { stdin, stdout, stderr } = this.#child;
    const line = commands.map((words) => words.map(quoted).join(" ")).join(" && ");
    this.#keepAlive(true);
    stdin.write(`{ ${line}; } </dev/null; s=$?; printf ${END}%03d $s >&2; printf ${END}%03d $s\n`);
    const [out, err] = await Promise.all([nextOutput(stdout), nextOutput(stderr)]);
    this.#keepAlive(false);
    if (out.status === 0) return out.bytes;
    throw new Error(`\`${line}\` failed: exit code ${out.status}\n${out.bytes}${err.bytes}`.trimEnd());
  }

  async text(...commands: string[][]): Promise<string> {
    return (await this.bytes(...commands)).toString().trimEnd();
  }

  close(): void {
    this.#child.stdin.end();
  }

  #keepAlive(busy: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdin as Socket, stdout as Socket, stderr as Socket]) {
      if (busy) handle.ref();
      else handle.unref();
    }
  }
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

function nextOutput(stream: Readable): Promise<{ bytes: Buffer; status: number }> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let tail = "";
    const ended = (): void => reject(new Error("The benchmark's shell has ended."));
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-TRAILER).toString("latin1")).slice(-TRAILER);
      if (tail.length < TRAILER || !tail.startsWith(END)) return;
      stream.off("data", take).off("close", ended);
      resolve({ bytes: Buffer.concat(chunks).subarray(0, -TRAILER), status: Number(tail.slice(END.length)) });
    };
    if (stream.destroyed) ended();
    stream.on("data", take).once("close", ended);
  });
}
