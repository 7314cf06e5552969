import { accessSync, constants, existsSync, readFileSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Check, Failure } from "@respool/client";
import { defaultHome, LOG_FILE } from "@respool/client/home";
import { messageOf } from "@respool/model/errors";
import { bytes } from "./views/words.ts";

const LEAST_FREE_BYTES = 10e6;

/** What can be diagnosed with no daemon, given the failure to start or reach it. */
export function localChecks({ code, message, hint }: Failure): Check[] {
  const home = defaultHome();
  return [
    nodeCheck(),
    homeCheck(home),
    { name: "daemon", status: "failed", detail: `${message} [${code}]`, hint },
    ...(code === "DAEMON_UNREACHABLE" ? logChecks(join(home, LOG_FILE)) : []),
  ];
}

function nodeCheck(): Check {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const check = { name: "node", detail: process.version };
  if (major > 20 || (major === 20 && minor >= 19)) return { ...check, status: "ok" };
  return { ...check, status: "failed", hint: "Install Node 20.19 or later." };
}

/** A home that does not exist yet is judged by the nearest folder that does. */
function homeCheck(home: string): Check {
  const failed = (detail: string, mend: string): Check => ({
    name: "home",
    status: "failed",
    detail,
    hint: `${mend}, or set RESPOOL_HOME to another folder.`,
  });
  let nearest = home;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) return failed(`${nearest} is not a folder.`, "Move it away");
    accessSync(nearest, constants.R_OK | constants.W_OK | constants.X_OK);
    const { bavail, bsize } = statfsSync(nearest);
    const detail = `${home}, with ${bytes(bavail * bsize)} free`;
    return bavail * bsize < LEAST_FREE_BYTES
      ? failed(detail, "Free some space")
      : { name: "home", status: "ok", detail };
  } catch (error) {
    return failed(messageOf(error), "Make it writable");
  }
}

/** A daemon that crashed gave its reason only to its log. */
function logChecks(log: string): Check[] {
  try {
    const lines = readFileSync(log, "utf8").split("\n");
    const last = lines.findLast((line) => /^\w*Error\b|^FATAL/.test(line));
    return last ? [{ name: "log", status: "warning", detail: `The last crash: ${last}`, hint: `See ${log}.` }] : [];
  } catch {
    return [];
  }
}
