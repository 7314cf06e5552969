import { expect, test, vi } from "vitest";
import { MemoryObjects } from "../objects.ts";
import * as reader from "./op-text.ts";

test("an op reads the same before its schema is compiled and after", async () => {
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
  const text = { type: "text", text: "a" };
  const odd = [undefined, null, 1, "", "a", true, [], {}, [text], [{ ...text, more: 1 }]];
  const blocks = [
    text,
    { type: "thinking", text: "a", signature: "s", redacted: true },
    { type: "tool-call", id: "c", name: "n", input: {} },
    { type: "tool-result", id: "c", content: "r", isError: false },
  ];
  const varied = (value: object) =>
    [...Object.keys(value), "more", "__proto__"].flatMap((key) => odd.map((one) => ({ ...value, [key]: one })));
  const message = { role: "user", content: [text], native: { agent: "a", records: ["r"], midway: true }, late: true };
  const bodies = [
    ...varied(message),
    ...varied(message.native).map((native) => ({ ...message, native })),
    ...blocks.flatMap(varied).map((block) => ({ ...message, content: [block] })),
  ];
  const read = (one: string, { parseOp, readOp } = reader) => {
    const op = parseOp(one);
    return "id" in op ? JSON.stringify([op, readOp(new MemoryObjects(), op)]) : op.malformed;
  };
  const texts = [
    ...changes.map((change) => JSON.stringify({ ...sound, ...change })),
    ...bodies.map((body) => JSON.stringify({ ...sound, kind: "message.appended", body })),
    "[]",
    "null",
    '{"__proto__":{"v":1}}',
  ];
  const before: string[] = [];
  // Each batch gets a fresh module, whose schemas have yet to be compiled.
  for (let at = 0; at < texts.length; at += 90) {
    vi.resetModules();
    const fresh = await import("./op-text.ts");
    before.push(...texts.slice(at, at + 90).map((one) => read(one, fresh)));
  }
  for (const one of texts) read(one);
  expect(texts.map((one) => read(one))).toEqual(before);
  const invalid = before.filter((reading) => reading.includes('"invalid"')).length;
  expect(Math.min(invalid, before.length - invalid)).toBeGreaterThan(50);
});
