import { createReadStream, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { messageOf, RespoolError, systemCode } from "@respool/model";
import type { Work } from "@respool/store";
import type { Source } from "@respool/transcripts";

const CHUNK = 256 * 1024;

/** A file as it is now. Whatever its agent appends meanwhile is left for the next import. */
export function sourceOf(path: string, work: Work): Source {
  let size: number;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new RespoolError("BAD_PATH", `${path} is not a file.`, "Name a transcript's file.");
    size = stats.size;
  } catch (error) {
    throw unreadable(path, error);
  }
  return async function* (): AsyncGenerator<Buffer> {
    if (size === 0) return;
    try {
      for await (const chunk of createReadStream(path, { end: size - 1, highWaterMark: CHUNK })) {
        yield chunk as Buffer;
        await work.advance(0, (chunk as Buffer).length);
      }
    } catch (error) {
      throw unreadable(path, error);
    }
  };
}

/** Claude Code keeps each subagent's transcript under `<session>/subagents/`, beside the session's own. */
export function subagentFiles(path: string, session: string | undefined): { path: string; subagent: string }[] {
  for (const name of [basename(path, extname(path)), session?.replace(/[^\w-]/g, "")]) {
    const dir = join(dirname(path), name ?? "", "subagents");
    let names: string[];
    try {
      names = name ? readdirSync(dir, { recursive: true, encoding: "utf8" }) : [];
    } catch (error) {
      if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") continue;
      throw unreadable(dir, error);
    }
    return names
      .filter((file) => file.endsWith(".jsonl"))
      .sort()
      .map((file) => ({ path: join(dir, file), subagent: file.replace(/^agent-|\.jsonl$/g, "") }));
  }
  return [];
}

export function unreadable(path: string, cause: unknown): RespoolError {
  if (cause instanceof RespoolError) return cause;
  if (systemCode(cause) === "ENOENT" || systemCode(cause) === "ENOTDIR")
    return new RespoolError("BAD_PATH", `There is no file ${path}.`, "Name a transcript's file.", { cause });
  return new RespoolError("READ_FAILED", `Cannot read ${path}: ${messageOf(cause)}.`, "Check its permissions.", {
    cause,
  });
}
