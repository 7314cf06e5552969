import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { requireRefName, resolveRef } from "./refs.ts";

const log = new MemoryLog();
const first = log.say(log.root, "1");
const second = log.say(log.write(first, { a: "1" }), "2");
const head = log.write(second, { a: "2" });
const resolve = (ref: string) =>
  resolveRef(
    log.history,
    {
      head: () => head,
      branch: (name) => (name === "agent/x" ? second : undefined),
      label: (name) => (name === "cafe" ? first : undefined),
      withPrefix: (prefix) =>
        prefix === "abcd" || prefix === "cafe"
          ? [first, second]
          : [first, second].filter((id) => id.startsWith(prefix)),
    },
    ref,
  );

test.each([
  ["HEAD", head],
  ["HEAD~0", second],
  ["HEAD~1", first],
  ["HEAD~", first],
  ["HEAD~0~1", first],
  ["agent/x~1", first],
  ["cafe", first],
  [second, second],
  [second.slice(0, 6).toUpperCase(), second],
])("%s resolves", (ref, id) => expect(resolve(ref)).toBe(id));

test.each([
  ["abcd", "AMBIGUOUS_REF"],
  ["HEAD~2", "UNKNOWN_REF"],
  ["nothing", "UNKNOWN_REF"],
  [second.slice(0, 3), "UNKNOWN_REF"],
  ["~1", "UNKNOWN_REF"],
])("%s is refused", (ref, code) => expect(() => resolve(ref)).toThrow(expect.objectContaining({ code })));

test.each(["HEAD", "a~1", "a..b", second])("%s cannot be a label", (name) => {
  expect(() => requireRefName(name)).toThrow("different ref");
});
