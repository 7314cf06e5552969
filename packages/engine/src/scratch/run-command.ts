import { type ChildProcess, spawn } from "node:child_process";
import { dirname } from "node:path";
import { messageOf, systemCode } from "@respool/model";
import { BoundedOutput } from "@respool/model/bounded-output";
import type { Work } from "@respool/store";
import { Tether } from "./tether.ts";

/** Bytes kept from each end of the output. */
const END_SIZE = 4096;
/** Milliseconds to wait for output after the end. A process that left the group could hold the pipes for ever. */
const DRAIN = 1000;

export interface Command {
  command: readonly string[];
  env: Record<string, string | undefined>;
  /** Seconds. */
  timeout?: number;
}

export interface Ran {
  started: boolean;
  /** Null unless it exited by itself. */
  exitCode: number | null;
  /** How it ended, as the rest of a sentence about it. */
  ending: string;
  output: string;
}

/** Runs a command with no shell. Its whole process group ends with it, at the time limit, with the call, or with the daemon. */
export async function runIn(cwd: string, work: Work, { command, env, timeout }: Command): Promise<Ran> {
  work.throwIfCancelled();
  const [program = "", ...args] = command;
  const output = new BoundedOutput(END_SIZE);
  const timers: NodeJS.Timeout[] = [];
  let child: ChildProcess | undefined;
  let isLate = false;
  const tether = new Tether();
  const end = (): void => endGroup(child);
  work.signal?.addEventListener("abort", end);
  try {
    const [exitCode, signal] = await new Promise<[number | null, string | null]>((resolve, reject) => {
      const detached = process.platform !== "win32";
      const stdio: ["ignore", "pipe", "pipe"] = ["ignore", "pipe", "pipe"];
      // The home may lie in a repository, such as one of dotfiles, which git must not find from here.
      const place = { PWD: cwd, GIT_CEILING_DIRECTORIES: dirname(cwd) };
      child = spawn(program, args, { cwd, env: { ...env, ...place }, stdio, detached, windowsHide: true });
      tether.tie(child.pid, { group: true });
      child.on("error", reject).on("close", (...ended) => resolve(ended));
      for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk: Buffer) => output.add(chunk));
      const giveUp = (): void => {
        isLate = true;
        end();
      };
      if (timeout !== undefined) timers.push(setTimeout(giveUp, timeout * 1000));
      child.on("exit", (...ended) => {
        clearTimeout(timers.pop());
        end();
        timers.push(setTimeout(resolve, DRAIN, ended));
      });
    });
    const natural = signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
    const ending = isLate ? `ran past its limit of ${timeout} s` : natural;
    return { started: true, exitCode: isLate ? null : exitCode, ending, output: output.text() };
  } catch (error) {
    const reasons: Record<string, string> = { ENOENT: "was not found", EACCES: "is not executable" };
    const reason = reasons[systemCode(error) ?? ""] ?? `gave ${messageOf(error)}`;
    return { started: false, exitCode: null, ending: `could not start: ${program} ${reason}`, output: "" };
  } finally {
    tether.release();
    for (const timer of timers) clearTimeout(timer);
    for (const stream of [child?.stdout, child?.stderr]) stream?.destroy();
    work.signal?.removeEventListener("abort", end);
    work.throwIfCancelled();
  }
}

function endGroup(child: ChildProcess | undefined): void {
  if (child?.pid === undefined) return;
  try {
    if (process.platform === "win32") child.kill();
    else process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group has ended already.
  }
}
