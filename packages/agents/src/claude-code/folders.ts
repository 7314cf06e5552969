import { join, resolve } from "node:path";
import type { Place } from "../integration.ts";

const MAX_NAME = 200;

export function configFolder({ env, userHome }: Place): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"));
}

/** Where Claude Code keeps the sessions that were started in `place.dir`. A long name is cut, and ends in a hash. */
export function sessionsFolder(place: Place): string {
  const dir = place.dir.normalize("NFC");
  const name = dir.replace(/[^a-zA-Z0-9]/g, "-");
  const hash = dir.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  const short = name.length > MAX_NAME ? `${name.slice(0, MAX_NAME)}-${Math.abs(hash).toString(36)}` : name;
  return join(configFolder(place), "projects", short);
}
