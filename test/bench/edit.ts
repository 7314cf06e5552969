import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const editsByFolder = new Map<string, number>();

/**
 * Adds a line to a file, in place. No content is ever stored already. By default the file is written whole, as an
 * agent's tools do. Appending spares a scenario with many edits the wait for freed blocks.
 */
export function edit(
  dir: string,
  path: string,
  how: "rewrite" | "append" = "rewrite",
): { before: Buffer; after: Buffer } {
  const number = (editsByFolder.get(dir) ?? 0) + 1;
  editsByFolder.set(dir, number);
  const before = readFileSync(join(dir, path));
  const after = Buffer.concat([before, Buffer.from(`// ${path}, edit ${number}\n`)]);
  if (how === "append") appendFileSync(join(dir, path), after.subarray(before.length));
  else writeFileSync(join(dir, path), after);
  return { before, after };
}
