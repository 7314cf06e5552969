import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Place } from "../integration.ts";
import { writeSessionFile } from "../session-files.ts";

/** Holds the path of the project that a folder of Gemini's is for. */
const MARKER = ".project_root";

export function geminiHome({ env, userHome, dir }: Place): string {
  return resolve(dir, env.GEMINI_CLI_HOME || userHome, ".gemini");
}

/** Where Gemini keeps this folder's chats, if it has ever run there. */
export function chatsOf(place: Place): string | undefined {
  const projects = join(geminiHome(place), "tmp");
  const listed = registryOf(place)[keyOf(place)];
  const ownerOf = (name: string): string | undefined => textAt(join(projects, name, MARKER))?.trim();
  const name =
    listed && (ownerOf(listed) ?? keyOf(place)) === keyOf(place)
      ? listed
      : existsSync(projects) && readdirSync(projects).find((one) => ownerOf(one) === keyOf(place));
  return name ? join(projects, name, "chats") : undefined;
}

/** Takes a free name for this folder's chats. Gemini finds it by its marker, and lists it itself. */
export function claimChats(place: Place): string {
  const [home, taken] = [geminiHome(place), Object.values(registryOf(place))];
  const stem =
    basename(place.dir)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "project";
  for (let count = 0; ; count++) {
    const name = count === 0 ? stem : `${stem}-${count}`;
    if (taken.includes(name) || ["tmp", "history"].some((area) => existsSync(join(home, area, name)))) continue;
    writeSessionFile(join(home, "tmp", name, MARKER), keyOf(place));
    return join(home, "tmp", name, "chats");
  }
}

function keyOf({ dir }: Place): string {
  return process.platform === "win32" ? dir.toLowerCase() : dir;
}

/** Like Gemini, this takes a damaged list as empty. */
function registryOf(place: Place): Record<string, string> {
  try {
    const entries = Object.entries(JSON.parse(textAt(join(geminiHome(place), "projects.json")) ?? "").projects);
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => /^[a-z0-9-]+$/.test(`${entry[1]}`)));
  } catch {
    return {};
  }
}

function textAt(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}
