import { closeSync, openSync, readSync } from "node:fs";

const MOST_HEADER_BYTES = 16_384;

/** The id of the conversation in a session file, if that can still be read. */
export function conversationIn(file: string | undefined): string | undefined {
  if (!file) return undefined;
  let fd: number | undefined;
  try {
    fd = openSync(file, "r");
    const start = Buffer.alloc(MOST_HEADER_BYTES);
    const [header = ""] = start.toString("utf8", 0, readSync(fd, start)).split("\n");
    const { id } = JSON.parse(header) as { id?: unknown };
    return typeof id === "string" ? id : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
