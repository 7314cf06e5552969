import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempDir, write } from "../../../../test/support/files.ts";
import { readTrackedPaths } from "./tracked-paths.ts";

test.each([
  ["sha1", 20, "--index-version=2"],
  ["sha1", 20, "--index-version=4"],
  ["sha256", 32, "--index-version=4"],
  ["sha1", 20, "--split-index"],
  ["sha256", 32, "--split-index --index-version=4"],
])("the tracked paths are git's own, with %s (%i bytes) and %s", (format, hashBytes, flags) => {
  const dir = tempDir();
  const names = Array.from(
    { length: 400 },
    (_, index) => `${"d".repeat(1 + (index % 2) * 200)}/é${1000 + index}`,
  ).sort();
  write(dir, Object.fromEntries(names.map((name) => [name, ""])));
  git(dir, "init", `--object-format=${format}`);
  git(dir, "config", "splitIndex.maxPercentChange", "100");
  git(dir, "add", ".");
  git(dir, "update-index", ...flags.split(/[ =]/));
  git(dir, "rm", "--cached", ...names.filter((_, index) => index === 3 || (index > 120 && index < 330)));
  write(dir, { added: "", [names[0] ?? ""]: "edited" });
  git(dir, "add", "added", names[0] ?? "");

  const paths = readTrackedPaths(join(dir, ".git/index"), hashBytes).map((path) => `${Buffer.from(path, "latin1")}\0`);
  expect(paths.join("")).toBe(git(dir, "ls-files", "-z"));
});
