import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { setImmediate, setTimeout } from "node:timers/promises";
import { BoundedOutput } from "@respool/model/bounded-output";
import { messageOf, systemCode } from "@respool/model/errors";
import { escaped } from "@respool/model/unsafe-text";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import { realPipes } from "./pipes.ts";

/** Milliseconds to go on reading after the exit, if a process left in the background holds the output open. */
const GRACE = 250;

/** Where a command's output is also sent. A command with an echo gets this process's input and signals. */
export interface Echo {
  stdout: Writable;
  stderr: Writable;
}

export interface Execution {
  exitCode: number;
  /** Both streams, in the order that they were read. */
  output: string;
}

/** Runs a command with no shell. A failure to start it is an exit code too, as in a shell. */
export async function execute(
  [program = "", ...args]: readonly string[],
  cwd: string,
  echo?: Echo,
): Promise<Execution> {
  const pipes = realPipes();
  const [stdout = "pipe", stderr = "pipe"] = pipes.map((pipe) => pipe.writer);
  const env = { ...process.env, PWD: cwd };
  let started = false;
  try {
    const child = spawn(program, args, { cwd, env, stdio: [echo ? "inherit" : "ignore", stdout, stderr] });
    const exited = exitCodeOf(child);
    if (echo) forwardSignals(child);
    await once(child, "spawn");
    started = true;
    for (const { writer } of pipes) closeSync(writer);

    const output = new BoundedOutput();
    const sources = [pipes[0]?.reader ?? child.stdout, pipes[1]?.reader ?? child.stderr];
    const closed = sources.map(
      (source, at) => source && tee(source, output, at === 0 ? echo?.stdout : echo?.stderr, exited),
    );
    const exitCode = await exited;
    // One more turn of the event loop reads whatever came while a slow terminal held it up.
    await Promise.race([Promise.all(closed), setTimeout(GRACE).then(() => setImmediate())]);
    for (const source of sources) source?.destroy();
    return { exitCode, output: output.text() };
  } catch (error) {
    if (started) throw error;
    const missing = systemCode(error) === "ENOENT" || program === "";
    const output = `${escaped(`${program}: ${missing ? "command not found" : `cannot run it: ${messageOf(error)}`}`)}\n`;
    echo?.stderr.write(output);
    return { exitCode: missing ? 127 : 126, output };
  }
}

/** Keeps and echoes a stream until it closes. The command feels a slow or closed reader as it would without us. */
function tee(
  source: Readable,
  kept: BoundedOutput,
  echo: Writable | undefined,
  exited: Promise<unknown>,
): Promise<void> {
  let running = true;
  void exited.then(() => {
    running = false;
    source.resume();
  });
  echo?.on("drain", () => source.resume()).on("error", () => source.destroy());
  source.on("data", (chunk: Buffer) => {
    kept.add(chunk);
    if (echo && !echo.write(chunk) && running) source.pause();
  });
  return new Promise((resolve) => source.on("error", () => {}).on("close", resolve));
}
