import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { diffLines } from "./line-diff.ts";

test("the hunks of the blame diff turn one text into the other, however far apart they are", () => {
  const random = new Random(1);
  const text = (length: number, kinds: number) =>
    random.shuffled(Array.from({ length }, (_, index) => `${index % kinds}\n`));
  for (let round = 0; round < 300; round++) {
    const scale = round % 50 === 49 ? 100 : 1;
    const [from, to] = [text((round % 23) * scale, 1 + (round % 7) * scale), text((round % 17) * scale, 5 * scale)];
    const made = [...from];
    for (const { fromStart, fromEnd, toStart, toEnd } of diffLines(from, to, "blame").reverse())
      made.splice(fromStart, fromEnd - fromStart, ...to.slice(toStart, toEnd));
    expect(made).toEqual(to);
  }
});

test("a new block is taken whole, and not from the middle of the one that starts as it does", () => {
  const [first, added, last] = [
    ["a\n", "\n"],
    ["/**\n", " * new\n", " */\n", "\n"],
    ["/**\n", " * old\n", " */\n"],
  ];
  expect(diffLines([...first, ...last], [...first, ...added, ...last], "blame")).toMatchObject([
    { toStart: 2, toEnd: 6 },
  ]);
});
