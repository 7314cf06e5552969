import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const FIRST_READ = 64 * 1024;

/** The fields of a chat file's row that say what is going on. */
export interface ChatRow {
  id?: string;
  type?: string;
  timestamp?: string;
  toolCalls?: { name?: string; args?: unknown; result?: unknown }[];
  $set?: { summary?: string };
}

/** A chat file's rows, newest first. It reads only as far back as it is asked to. */
export function* rowsFromEnd(file: string): Generator<ChatRow> {
  const fd = openSync(file, "r");
  try {
    let rest: Buffer = Buffer.alloc(0);
    for (let end = fstatSync(fd).size, length = FIRST_READ; end > 0; length *= 2) {
      const chunk = Buffer.alloc(Math.min(length, end));
      end -= chunk.length;
      readSync(fd, chunk, 0, chunk.length, end);
      rest = Buffer.concat([chunk, rest]);
      for (let at = rest.lastIndexOf("\n"); at >= 0; at = rest.lastIndexOf("\n")) {
        yield rowOf(rest.subarray(at + 1));
        rest = rest.subarray(0, at);
      }
    }
    yield rowOf(rest);
  } finally {
    closeSync(fd);
  }
}

function rowOf(line: Buffer): ChatRow {
  try {
    return JSON.parse(line.toString()) ?? {};
  } catch {
    return {};
  }
}
