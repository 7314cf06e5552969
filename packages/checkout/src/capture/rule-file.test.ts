import { expect, test } from "vitest";
import { RuleFile } from "./rule-file.ts";
import { ruleFor } from "./rules.ts";

const ignores = (rules: string, name: string) => RuleFile.parse(rules)[0]?.verdict(name, false) ?? false;

test.each([
  ["?", "é", false],
  ["??", "é", true],
  ["voilà", "voilà", true],
  ["\ufeffa", "a", true],
  ["a\r\nb\r\n", "a", true],
  ["Icon\r\r\n", "Icon\r", true],
  ["Icon\r\r\n", "Icon", false],
  ["*", "a\nb", true],
  ["a", "A", false],
])("as in git, whether %j ignores %j is %s", (rules, name, expected) => {
  expect(ignores(rules, name)).toBe(expected);
});

test.each(["[id].ts", "*", "a?", "!a", "#a", "a ", "a\\b", "a\nb", "資料"])("the rule for %j matches it", (name) => {
  expect([ignores(ruleFor(name), name), ignores(ruleFor(name), "ab")]).toEqual([true, false]);
});
