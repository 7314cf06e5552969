import ignore from "ignore";
import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { Patterns } from "./patterns.ts";

const PIECES = [..."aab..//**?!#- []\\^$(+", "**", "[ab]", "[!a]", "[a/]", "[]a]", "[[:alpha:]]", "\ue0c3"];
const LETTERS = [..."aaabb..-!# []^$(+*\ue0c3"];

test("the sieve changes no verdict of the library's", () => {
  const random = new Random(1);
  const text = (from: string[], most: number) =>
    Array.from({ length: 1 + random.int(most) }, () => random.pick(from)).join("");
  let said = 0;
  for (let round = 0; round < 3000; round++) {
    const lines = Array.from({ length: 1 + random.int(2) }, () => text(PIECES, 6));
    const [patterns, library] = [new Patterns(lines), ignore({ ignoreCase: false, allowRelativePaths: true })];
    library.add(lines);
    for (let tried = 0; tried < 30; tried++) {
      const [lead, name, isFolder] = [random.pick(["", "a/", "b/a/"]), text(LETTERS, 3), random.chance(30)];
      if (lead !== "" && library.ignores(lead)) continue;
      const { ignored, unignored } = library.test(lead + name + (isFolder ? "/" : ""));
      const expected = ignored ? true : unignored ? false : undefined;
      if (expected !== undefined) said++;
      if (patterns.verdict(lead, name, isFolder) !== expected) expect.fail(JSON.stringify({ lines, lead, name }));
    }
  }
  expect(said).toBeGreaterThan(2000);
});
