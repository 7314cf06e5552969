import assert from "node:assert/strict";
import { timed } from "../../scripts/lib/figures.ts";
import type { Bench, Recording } from "./bench.ts";
import { edit } from "./edit.ts";

/** Edits a file, at once times a checkpoint, and reads the file back. `take` stands in for the tool's usual way. */
export async function timeCheckpoint(
  bench: Bench,
  { name, dir, recorder }: Recording,
  path: string,
  take: () => Promise<string> = recorder.checkpoint,
): Promise<number> {
  await bench.beforeTurn();
  const { after } = edit(dir, path);
  const { value: point, ms } = await timed(take);
  assert.ok(after.equals(await recorder.read(point, path)), `${name} did not store the edit to ${path}.`);
  return ms;
}
