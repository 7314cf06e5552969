import { expect, test } from "vitest";
import { parseOp } from "./op-text.ts";

test("an op reads the same before its schema is compiled and after", () => {
  const sound = { v: 1, kind: "k", parents: [], branch: "b", author: "a", time: 1, body: {} };
  const names = [
    "",
    "a\\nb",
    "\\ud800",
    "😀".repeat(100),
    "😀".repeat(101),
    "😀".repeat(201),
    "x".repeat(201),
    1,
    null,
  ];
  const changes = [
    ...names.flatMap((name) => [{ kind: name }, { branch: name }, { author: name }]),
    ...[0, 1.5, 2, 2 ** 53, "1"].map((v) => ({ v })),
    ...[["a".repeat(64)], ["A".repeat(64)], [`${"a".repeat(64)}\\n`], [1], {}, undefined].map((parents) => ({
      parents,
    })),
    { body: undefined, time: "now", more: 1 },
  ];
  const texts = [
    ...changes.map((change) => JSON.stringify({ ...sound, ...change })),
    "[]",
    "null",
    '{"__proto__":{"v":1}}',
  ];
  const before = texts.map(parseOp);
  for (let count = 0; count < 200; count++) parseOp(JSON.stringify(sound));
  expect(texts.map(parseOp)).toEqual(before);
  expect(before.filter((op) => "malformed" in op).length).toBeGreaterThan(20);
});
