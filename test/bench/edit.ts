import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Adds a line to a file, in place, as an agent's tool would. Equal files get equal edits, and no edit repeats. */
export function edit(dir: string, path: string): { before: Buffer; after: Buffer } {
  const before = readFileSync(join(dir, path));
  const after = Buffer.concat([before, Buffer.from(`// ${path}, edit ${editsSoFar(dir)}\n`)]);
  writeFileSync(join(dir, path), after);
  return { before, after };
}

const edits = new Map<string, number>();

function editsSoFar(dir: string): number {
  const count = (edits.get(dir) ?? 0) + 1;
  edits.set(dir, count);
  return count;
}
