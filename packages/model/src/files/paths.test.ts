import { expect, test } from "vitest";
import { isSafePath } from "./paths.ts";

test.each(["a", "a/b", "-x", "資料.txt", "app/[id]/p.ts", "...", ".gitignore", ".github/x", "a\\b", "a b"])(
  "%j is safe",
  (path) => {
    expect(isSafePath(path)).toBe(true);
  },
);

test.each([
  ...["", "/a", "a/", "a//b", ".", "a/./b", "..", "a/../b", "..\\a", "a\0b", "\ud800", "a".repeat(5000)],
  ...[".git", "a/.git/config", ".GIT/x", ".git./x", ".git /x", "GIT~1/x", ".git::$INDEX_ALLOCATION/x", ".g\u200cit/x"],
  ...["a\\.git\\x", ".hg/hgrc", ".jj/x"],
])("%j is refused", (path) => {
  expect(isSafePath(path)).toBe(false);
});
