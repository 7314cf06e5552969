import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { childPath, foldersOf, type Hash, hashOf } from "@respool/model";
import { AGENT_SETTINGS } from "../capture/rules.ts";
import { lstatOrNull, readOrEmpty, writeFailed } from "../disk.ts";

/** Copies the agents' settings files, which no tree holds, so that their hooks fire in `to` too. Gives their hashes by path. */
export function copyAgentSettings(from: string, to: string): Record<string, Hash> {
  const copied: Record<string, Hash> = {};
  for (const [folder, name] of AGENT_SETTINGS) {
    const path = childPath(folder, name);
    try {
      const content = readOrEmpty(join(from, path));
      const isBlocked = [...foldersOf(path)].some((above) => lstatOrNull(join(to, above))?.isDirectory() === false);
      if (content.length === 0 || isBlocked || lstatOrNull(join(to, path))) continue;
      mkdirSync(join(to, folder), { recursive: true });
      // Such a file may hold a key.
      writeFileSync(join(to, path), content, { flag: "wx", mode: 0o600 });
      copied[path] = hashOf(content);
    } catch (error) {
      throw writeFailed(path, error);
    }
  }
  return copied;
}
