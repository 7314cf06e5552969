import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { applyDelta, makeDelta } from "./delta.ts";

/** Two letters make many false and overlapping matches. */
const content = fc
  .tuple(fc.nat(), fc.nat(3000), fc.constantFrom(1, 2, 256))
  .map(([seed, length, letters]) => Buffer.from(new Random(seed).bytes(length).map((byte) => byte % letters)));
const edit = fc.record({ at: fc.nat(), cut: fc.nat(300), from: fc.nat(), copy: fc.nat(300), add: fc.uint8Array() });

test("a delta makes its target from its base, whatever was cut, moved, repeated or added", () => {
  const property = fc.property(content, fc.array(edit, { maxLength: 8 }), (base, edits) => {
    const target = edits.reduce((bytes, { at, cut, from, copy, add }) => {
      const [start, source] = [at % (bytes.length + 1), from % (base.length + 1)];
      return Buffer.concat([
        bytes.subarray(0, start),
        add,
        base.subarray(source, source + copy),
        bytes.subarray(start + cut),
      ]);
    }, base);
    return [[base, target] as const, [target, base] as const].every(([from, to]) =>
      applyDelta(from, makeDelta(from, to), to.length).equals(to),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a delta costs about as much as the edits", () => {
  const base = new Random(1).bytes(200_000);
  const target = Buffer.concat([base.subarray(150_001), Buffer.from("new"), base.subarray(7, 150_000)]);
  expect(makeDelta(base, target).length).toBeLessThan(30);
});

test("any bytes taken for a delta give an error or a bounded result", () => {
  const property = fc.property(content, fc.uint8Array(), (base, delta) => {
    try {
      return applyDelta(base, Buffer.from(delta), 100).length <= 100;
    } catch (error) {
      return error instanceof RangeError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
