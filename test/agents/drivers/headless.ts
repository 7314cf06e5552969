import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Runs an agent, one process at a time, with no input and nothing but `env`. */
export class Headless {
  #child: ChildProcess | undefined;
  #isInterrupted = false;

  constructor(
    readonly program: string,
    readonly cwd: string,
    readonly env: Record<string, string>,
  ) {
    onTestFinished(() => void this.#child?.kill("SIGKILL"));
  }

  async run(args: string[]) {
    const child = spawn(this.program, args, { cwd: this.cwd, env: this.env, stdio: ["ignore", "pipe", "pipe"] });
    [this.#child, this.#isInterrupted] = [child, false];
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const [code] = await once(child, "close");
    if (code !== 0 && !this.#isInterrupted)
      throw new Error(`${args.join(" ")} ended with ${code}: ${output.slice(-3000)}`);
    return { output };
  }

  /** As Ctrl-C does. */
  interrupt() {
    this.#isInterrupted = true;
    this.#child?.kill("SIGINT");
  }
}
