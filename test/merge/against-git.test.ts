import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { git, tempDir } from "../support/files.ts";
import { compare, isException } from "./compare.ts";
import { generatedCases, sourcesIn } from "./generated.ts";
import { Repository } from "./repository.ts";

const [major = 0, minor = 0] = git(ROOT, "version").match(/\d+/g)?.map(Number) ?? [];

// The lockfile pins these sources, so a change to this repository cannot change the cases.
test.runIf(major > 2 || minor >= 38)("Respool is clean wherever git is, with the same bytes and modes", () => {
  const sources = sourcesIn(["fastify/lib", "fastify/docs"].map((folder) => join(ROOT, "node_modules", folder)));
  const cases = [...generatedCases(new Repository(tempDir()), sources, 1, 150)];
  const verdicts = cases.map((merge) => ({ name: merge.name, verdict: compare(merge) }));
  expect(verdicts.filter(({ verdict }) => isException(verdict))).toEqual([]);
  expect(verdicts.filter(({ verdict }) => verdict === "same").length).toBeGreaterThan(50);
});
