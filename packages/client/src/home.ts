import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { systemCode } from "@respool/model/errors";

/** What a ready daemon writes in its home. */
export interface DaemonInfo {
  url: string;
  token: string;
  pid: number;
}

export const DAEMON_FILE = "daemon.json";
export const LOG_FILE = "daemon.log";

/** `RESPOOL_HOME`, or `respool` in the platform's user data folder. */
export function defaultHome(env: Record<string, string | undefined> = process.env): string {
  if (env.RESPOOL_HOME) return resolve(env.RESPOOL_HOME);
  if (process.platform === "win32") return join(env.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "respool");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "respool");
  return join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "respool");
}

/** The home's `daemon.json`, unless it is absent, unreadable or left by a process that has ended. */
export function readDaemonInfo(home: string): DaemonInfo | undefined {
  try {
    const info = JSON.parse(readFileSync(join(home, DAEMON_FILE), "utf8")) as DaemonInfo;
    return isRunning(info.pid) ? info : undefined;
  } catch {
    return undefined;
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in many containers, an ended daemon stays listed as a zombie.
    // It holds its port and its lock until its last thread has gone.
    return (
      process.platform !== "linux" ||
      !/^State:\tZ.*^Threads:\t[01]$/ms.test(readFileSync(`/proc/${pid}/status`, "utf8"))
    );
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
