import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.ts";
import { loadCached } from "./code-cache.ts";

function program(source: string) {
  const dir = tempDir();
  const [file, cache] = [join(dir, "main.cjs"), join(dir, ".main.cjs.cache")];
  writeFileSync(file, source);
  const run = () => {
    const { exports, saveCode } = loadCached(file);
    const value = (exports as { value(): unknown }).value();
    saveCode();
    return value;
  };
  return { dir, file, cache, run };
}

test("a good cache is used, and not written again", () => {
  const { cache, run } = program("exports.value = () => 1;");
  expect(run()).toBe(1);
  const { ino } = statSync(cache);
  expect([run(), statSync(cache).ino]).toEqual([1, ino]);
});

test("a source that changed and kept its length does not run the old code", () => {
  const { file, run } = program("exports.value = () => 1;");
  run();
  writeFileSync(file, "exports.value = () => 2;");
  expect(run()).toBe(2);
});

test.each([
  ["empty", () => Buffer.alloc(0)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 100)],
  ["overwritten in part", (bytes: Buffer) => Buffer.from(bytes).fill(0xff, 60, 200)],
])("a cache that is %s is replaced", (_, damage) => {
  const { cache, run } = program("exports.value = () => 1;");
  run();
  const damaged = damage(readFileSync(cache));
  writeFileSync(cache, damaged);
  expect([run(), readFileSync(cache).equals(damaged)]).toEqual([1, false]);
});

test("where no cache can be written the file still runs, and nothing is left behind", () => {
  const { dir, cache, run } = program("exports.value = () => 1;");
  mkdirSync(cache);
  expect([run(), readdirSync(dir).length]).toEqual([1, 2]);
});

test("a chunk that is loaded later shares the file's state", () => {
  const { dir, run } = program('exports.state = {}; exports.value = () => require("./chunk.cjs") === exports.state;');
  writeFileSync(join(dir, "chunk.cjs"), 'module.exports = require("./main.cjs").state;');
  expect(run()).toBe(true);
});
