import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { shellLine, toPaste } from "./shell-line.ts";

test.runIf(process.platform !== "win32")("a shell reads the words back as they were", () => {
  const words = ["plain", "", "a b", "$(id) `id` $HOME", "it's", "\\", "\\'", "*", "~", "=ls", "a;b\nc", "!!", "#"];
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${shellLine(words)}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("a name that starts with a dash is not pasted as an option", () => {
  expect(toPaste("respool approve", ["fix"], ["--head", "ab12"])).toBe("`respool approve fix --head ab12`");
  expect(toPaste("respool discard", ["--force"], ["--json"])).toBe("`respool discard --json -- --force`");
});
