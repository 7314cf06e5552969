import { readFileSync } from "node:fs";
import { ERROR_STATUS } from "@respool/model";
import { expect, test } from "vitest";

test("docs/errors.md lists every error code with its status, and no other", () => {
  const rows = readFileSync(new URL("../docs/errors.md", import.meta.url), "utf8").matchAll(/^\| `(\w+)` +\| (\d+)/gm);
  expect(Object.fromEntries([...rows].map(([, code, status]) => [code, Number(status)]))).toEqual(ERROR_STATUS);
});
