import fc from "fast-check";
import { expect, test } from "vitest";
import { hasMarkers, readMarkers, writeMarkers } from "./markers.ts";
import { blocksOf, readingsOf } from "./merge-lines.ts";

test("markers are git's, and a further side follows a further divider", () => {
  expect(writeMarkers(["a\n", ["1\n", "", "3\n"], "z"])).toBe(
    "a\n<<<<<<< side 1\n1\n=======\n=======\n3\n>>>>>>> side 3\nz",
  );
});

test("markers end as the file's lines do", () => {
  const text = writeMarkers(["a\r\n", ["1", ""]]);
  expect(text).toBe("a\r\n<<<<<<< side 1\r\n1\r\n=======\r\n>>>>>>> side 2\r\n");
  expect(blocksOf(readMarkers(text))).toEqual([["1\r\n", ""]]);
});

test("a heading's underline is not taken for a divider", () => {
  const block = ["Install\n=======\n", "Setup\n"];
  expect(writeMarkers([block])).toMatch(/^<{8} side 1\n/);
  expect(blocksOf(readMarkers(writeMarkers([block])))).toEqual([block]);
});

test("a conflict that the file quotes stays text", () => {
  const quoted = writeMarkers([["x\n", "y\n"]]);
  expect(readMarkers(writeMarkers([quoted, ["1\n", "2\n"]]))).toEqual([quoted, ["1\n", "2\n"], ""]);
});

test("edits around and between markers are read", () => {
  const text = writeMarkers(["a\n", ["1\n", "2\n"]])
    .replace("a\n", "A\n")
    .replace("\n2\n", "\n2\nmore\n");
  expect(readMarkers(`${text}end`)).toEqual(["A\n", ["1\n", "2\nmore\n"], "end"]);
});

test.each([/<{7}.*\n/, /={7}\n/, />{7}.*\n/])(
  "a block without %s is plain text, and the next still reads",
  (marker) => {
    const broken = writeMarkers([["1\n", "2\n"]]).replace(marker, "");
    expect(readMarkers(broken + writeMarkers([["3\n", "4\n"]]))).toEqual([broken, ["3\n", "4\n"], ""]);
  },
);

test("git's own markers are not ours", () => {
  expect(hasMarkers("<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> topic\n")).toBe(false);
});

test("whatever the lines look like, what is written reads back", () => {
  const marks = [7, 8].flatMap((n) => [`${"<".repeat(n)} side 1`, "=".repeat(n), `${">".repeat(n)} side 2`]);
  const line = fc.tuple(fc.constantFrom("a", "", "=", ...marks), fc.constantFrom("\n", "\r\n"));
  const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.flat().join(""));
  const block = fc.array(text, { minLength: 2, maxLength: 4 });
  fc.assert(
    fc.property(fc.tuple(text, block, text, block, text), (regions) => {
      const read = readMarkers(writeMarkers(regions));
      expect([blocksOf(read), readingsOf(read)]).toEqual([blocksOf(regions), readingsOf(regions)]);
    }),
    { numRuns: 1000 },
  );
});
