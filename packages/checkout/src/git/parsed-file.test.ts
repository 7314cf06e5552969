import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir, write } from "../../../../test/support/files.ts";
import { ParsedFile } from "./parsed-file.ts";

test("a file is parsed again while a write could leave its stat the same, and then only when that changes", () => {
  const dir = tempDir();
  let parses = 0;
  const file = new ParsedFile(join(dir, "HEAD"), () => ++parses);
  expect([file.current(), file.current()]).toEqual([1, 1]);
  write(dir, { HEAD: "a" });
  const { ctimeMs } = statSync(join(dir, "HEAD"));
  const now = vi.spyOn(Date, "now").mockReturnValue(ctimeMs);
  onTestFinished(() => now.mockRestore());
  expect([file.current(), file.current()]).toEqual([2, 3]);
  now.mockReturnValue(ctimeMs + 10_000);
  expect([file.current(), file.current()]).toEqual([4, 4]);
  write(dir, { HEAD: "bb" });
  expect(file.current()).toBe(5);
});
