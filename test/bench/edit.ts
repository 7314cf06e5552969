import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const editsByFolder = new Map<string, number>();

/** Adds a line to a file, in place. Each copy of a tree gets the same edits, and no content is ever stored already. */
export function edit(dir: string, path: string): { before: Buffer; after: Buffer } {
  const number = (editsByFolder.get(dir) ?? 0) + 1;
  editsByFolder.set(dir, number);
  const before = readFileSync(join(dir, path));
  const after = Buffer.concat([before, Buffer.from(`// ${path}, edit ${number}\n`)]);
  writeFileSync(join(dir, path), after);
  return { before, after };
}
