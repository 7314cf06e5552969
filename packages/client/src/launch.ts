import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Failure, messageOf, RespoolError } from "@respool/model/errors";
import { type DaemonInfo, LOG_FILE } from "./home.ts";

export interface LaunchOptions {
  home: string;
  host?: string;
  /** Defaults to the port of the last start. 0 picks a new one. */
  port?: number;
  /** Keep the daemon tied to this process and its terminal. */
  foreground?: boolean;
  /** The daemon's script. Defaults to the one in this package. */
  script?: string;
  /** The Node that runs it. Defaults to this one, or under Bun to the one on PATH. */
  node?: string;
}

/** The one message that a starting daemon or hub sends to whoever spawned it. */
export type LaunchReport<Ready = DaemonInfo> = { ready: Ready } | { error: Failure };

export interface Launched {
  info: DaemonInfo;
  child: ChildProcess;
}

/** Starts a daemon and waits until it is ready. It fails at once, with the daemon's own reason, if it cannot start. */
export async function launchDaemon(options: LaunchOptions): Promise<Launched> {
  const {
    home,
    host,
    port,
    foreground = false,
    script,
    node = process.versions.bun ? "node" : process.execPath,
  } = options;
  const log = openLog(home);
  const flags = [...(host === undefined ? [] : ["--host", host]), ...(port === undefined ? [] : ["--port", `${port}`])];
  if (foreground) flags.push("--foreground");
  const output = foreground ? "inherit" : log;
  const child = spawn(node, [script ?? daemonScript(), ...flags], {
    cwd: home,
    // The daemon outlives this command, and hands its environment to guards, which run what peers have written.
    env: { ...process.env, RESPOOL_HOME: home, RESPOOL_HUB_TOKEN: undefined },
    detached: !foreground,
    stdio: ["ignore", output, output, "ipc"],
    windowsHide: true,
  });
  closeSync(log);

  try {
    const info = await readyOf<DaemonInfo>(child, (reason) => ({
      code: "DAEMON_UNREACHABLE",
      message: `The daemon ended before it was ready: ${reason}.`,
      hint: `See ${join(home, LOG_FILE)}.`,
    }));
    return { info, child };
  } finally {
    if (child.connected) child.disconnect();
    if (!foreground) child.unref();
  }
}

/** What a starting server reports. Throws the failure that it reports instead, or `ended`'s if it goes without a word. */
export async function readyOf<Ready>(child: ChildProcess, ended: (reason: string) => Failure): Promise<Ready> {
  const report = await new Promise<LaunchReport<Ready>>((resolve) => {
    child.once("message", (message) => resolve(message as LaunchReport<Ready>));
    child.once("error", ({ message }) => resolve({ error: ended(message) }));
    child.once("close", (code, signal) => resolve({ error: ended(signal ?? `exit code ${code}`) }));
  });
  if ("error" in report) throw new RespoolError(report.error.code, report.error.message, report.error.hint);
  return report.ready;
}

export function daemonScript(): string {
  return fileURLToPath(new URL("./daemon.js", import.meta.url));
}

function openLog(home: string): number {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    return openSync(join(home, LOG_FILE), "a", 0o600);
  } catch (cause) {
    throw unwritableHome(home, cause);
  }
}

export function unwritableHome(home: string, cause: unknown): RespoolError {
  const message = `Cannot write in the home, ${home}: ${messageOf(cause)}.`;
  return new RespoolError("HOME_UNWRITABLE", message, "Make it writable, or set RESPOOL_HOME to another folder.", {
    cause,
  });
}

/** Polls for something that another process does. `undefined` if it has not happened within `patience` milliseconds. */
export async function waitFor<T>(
  look: () => T | undefined | Promise<T | undefined>,
  patience: number,
): Promise<T | undefined> {
  for (const deadline = performance.now() + patience; performance.now() < deadline; await setTimeout(10)) {
    const found = await look();
    if (found !== undefined) return found;
  }
  return undefined;
}
