import type { SessionClient } from "@respool/client";
import { isBinary } from "@respool/model";
import { timed } from "../../scripts/lib/figures.ts";
import type { Listing } from "./listing.ts";

export interface Agreement {
  lines: number;
  agreeing: number;
  /** The files with lines that differ, most first. */
  worst: string[];
  times: number[];
}

/** Blames every text file and symlink of the last step, and counts the lines that `original` gives to the same step. */
export async function compareBlame(
  session: SessionClient,
  messages: readonly { op: string }[],
  files: Listing,
  original: (path: string) => number[],
): Promise<Agreement> {
  // A step's changes are captured just before its message.
  const stepOf = new Map<string | null | undefined, number>();
  for (const [index, { op }] of messages.entries()) stepOf.set((await session.show(op)).parents[0], index);

  const result: Agreement = { lines: 0, agreeing: 0, worst: [], times: [] };
  const differing: [path: string, count: number][] = [];
  for (const [path, { type, content }] of files) {
    if (type === "folder" || isBinary(content)) continue;
    const { value, ms } = await timed(() => session.blame({ path }));
    const wanted = original(path);
    const lines = Math.max(wanted.length, value.lines.length);
    const agreeing = value.lines.filter(({ op }, index) => stepOf.get(op) === (wanted[index] ?? -1)).length;
    result.lines += lines;
    result.agreeing += agreeing;
    result.times.push(ms);
    if (agreeing < lines) differing.push([path, lines - agreeing]);
  }
  result.worst = differing.sort((a, b) => b[1] - a[1]).map(([path, count]) => `${path}: ${count} lines`);
  return result;
}
