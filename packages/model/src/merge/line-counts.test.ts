import fc from "fast-check";
import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { LineCounts } from "./line-counts.ts";

test("a change gains the lines that the new file has more often than the old", () => {
  const log = new MemoryLog();
  const counts = new LineCounts(log.objects);
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r\n", "-".repeat(2000)), maxLength: 6 });
  fc.assert(
    fc.property(text, text, text, text, (head, old, now, tail) => {
      const [before, after] = [log.file(head + old + tail), log.file(head + now + tail)];
      const expected = new Map(counts.of(after));
      for (const [line, count] of counts.of(before)) expected.set(line, (expected.get(line) ?? 0) - count);
      expect(counts.gains([{ path: "f", before, after }])).toEqual(new Map([...expected].filter(([, gain]) => gain)));
    }),
    { numRuns: 500 },
  );
});
