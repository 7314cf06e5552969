import type { SessionClient } from "@respool/client";
import { describeFile } from "../support/files.ts";
import type { Files } from "./user.ts";

/** Reads points back as bytes, and fetches each content once. Make a new one for each daemon. */
export class PointReader {
  readonly #session: SessionClient;
  readonly #contents = new Map<string, Buffer>();

  constructor(session: SessionClient) {
    this.#session = session;
  }

  async files(at: string): Promise<Files> {
    const files: Record<string, string> = {};
    for (const entry of (await this.#session.tree({ at, limit: 100_000 })).entries) {
      if (entry.type !== "file") files[entry.path] = entry.type === "symlink" ? `link ${entry.target}` : "folder";
      else {
        const bytes = this.#contents.get(entry.hash) ?? Buffer.from(await this.#session.file(entry.path, { at }));
        this.#contents.set(entry.hash, bytes);
        files[entry.path] = describeFile(entry.mode, bytes);
      }
    }
    return files;
  }
}

/** The id of every op in a session's log. */
export async function allOps(session: SessionClient): Promise<Set<string>> {
  const ids = new Set<string>();
  let cursor: string | undefined;
  do {
    const { ops, next } = await session.log({ all: true, limit: 10_000, cursor });
    for (const { id } of ops) ids.add(id);
    cursor = next ?? undefined;
  } while (cursor !== undefined);
  return ids;
}
