import { expect, test } from "vitest";
import { clipped, table, widthOf } from "./layout.ts";
import { bold, line, red, render } from "./text.ts";

test("styles are live, and whatever they wrap is not", () => {
  const text = line`said ${red("\x1b[2J\x9b\x07\r\n\u202e")}`;
  expect(render(text, true)).toBe("said \x1b[31m\\x1b[2J\\x9b\\x07\\r\\n\\u202e\x1b[39m");
  expect(render(text, false)).toBe("said \\x1b[2J\\x9b\\x07\\r\\n\\u202e");
});

test("width counts columns, as printed", () => {
  expect(["abc", bold("資料"), "e\u0301", "🎉", "\x1b"].map(widthOf)).toEqual([3, 4, 1, 2, 4]);
});

test("clipping keeps styles, and never splits a wide character", () => {
  expect(render(clipped(["a", red("資料です"), "b"], 5), true)).toBe("a\x1b[31m資\x1b[39m…");
  expect(render(clipped("fits", 4), true)).toBe("fits");
});

test("a table lines up styled and wide cells", () => {
  const rows = table([
    [bold("資料"), "x"],
    ["a", "y"],
  ]);
  expect(rows.map((row) => render(row, false))).toEqual(["資料  x", "a     y"]);
});
