import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { TestHome } from "../support/home.ts";
import { breaks } from "./breaks.ts";
import { INTERFACES } from "./interfaces.ts";

type Name = keyof typeof INTERFACES;

const home = new TestHome(undefined, afterAll);
const fileOf = (name: Name) => fileURLToPath(new URL(`interfaces/${name}`, import.meta.url));
const snapshotOf = (name: Name) => readFileSync(fileOf(name), "utf8");

function breaksOf(name: Name, text: string) {
  const { shape } = INTERFACES[name];
  return text === snapshotOf(name) ? [] : breaks(shape(snapshotOf(name)), shape(text), "out", name);
}

// `--update` takes additions into a snapshot. It cannot take a break, since that fails first.
test.each(Object.keys(INTERFACES) as Name[])("%s has no breaking change, and its snapshot is current", async (name) => {
  const text = await INTERFACES[name].text(home);
  expect(breaksOf(name, text)).toEqual([]);
  // The compiler orders an enum's members differently from build to build. Read backwards, an addition is a break.
  const { shape } = INTERFACES[name];
  const isReordered =
    name === "client.d.ts.txt" && breaks(shape(text), shape(snapshotOf(name)), "out", name).length === 0;
  await expect(isReordered ? snapshotOf(name) : text).toMatchFileSnapshot(fileOf(name));
});

/** The breaks of a snapshot in which the first `from` after `anchor` has become `to`. */
function breaksOfEdit(name: Name, anchor: string, from: string, to: string) {
  const text = snapshotOf(name);
  const at = text.indexOf(from, text.indexOf(anchor));
  expect([text.includes(anchor), at > 0]).toEqual([true, true]);
  return breaksOf(name, text.slice(0, at) + to + text.slice(at + from.length));
}

const REWIND = '"POST /v1/sessions/{id}/rewind"';

test.each<[Name, string, string, string, string]>([
  ["openapi.json", REWIND, "/rewind", "/go-back", "rewind is gone"],
  ["openapi.json", REWIND, '"dryRun"', '"preview"', "dryRun is gone"],
  ["openapi.json", REWIND, '"required":["to"]', '"required":["to","only"]', "only is now required"],
  ["openapi.json", REWIND, '"exact","keep"', '"exact"', 'others can no longer be "keep"'],
  ["openapi.json", REWIND, '"maxLength":200', '"maxLength":100', "has another maxLength"],
  ["openapi.json", REWIND, '"required":["op",', '"required":[', "op may be absent"],
  [
    "openapi.json",
    REWIND,
    '"authors":{"type":"array"',
    '"authors":{"type":["array","null"]',
    "authors may now be null",
  ],
  ["cli.json", '"rewind"', '"--dry-run"', '"--preview"', "--dry-run is gone"],
  ["cli.json", '"rewind"', '"values":"none"', '"values":"one"', "can no longer be a switch"],
  ["cli.json", '"rewind"', '"required":false', '"required":true', "argument 1 is now required"],
  ["mcp.json", '"checkpoint"', '"label"', '"name"', "label is gone"],
  ["client.d.ts.txt", "class SessionClient", "undo(body?:", "undo(body:", "undo(…).0 is now required"],
  ["client.d.ts.txt", "const rewindReply", "authors:", "writers:", "rewind()[].authors is gone"],
  ["client.d.ts.txt", "export {", "stopDaemon", "stopDaemon as endDaemon", "stopDaemon is gone"],
])("in %s, near %s, changing %s to %s is a break", (name, anchor, from, to, expected) => {
  expect(breaksOfEdit(name, anchor, from, to)).toContainEqual(expect.stringContaining(expected));
});

test.each<[Name, string, string, string]>([
  ["openapi.json", REWIND, '"dryRun"', '"quiet":{"type":"boolean"},"dryRun"'],
  ["openapi.json", REWIND, '"exact","keep"', '"exact","keep","ask"'],
  ["cli.json", '"rewind"', '"--dry-run"', '"--quiet":{"required":false,"values":"none"},"--dry-run"'],
  ["client.d.ts.txt", "const ERROR_STATUS", "readonly USAGE", "readonly NEW_CODE: 400; readonly USAGE"],
  ["client.d.ts.txt", "const rewindReply", "authors:", "count: z.ZodNumber; authors:"],
])("in %s, near %s, changing %s to %s is only an addition", (name, anchor, from, to) => {
  expect(breaksOfEdit(name, anchor, from, to)).toEqual([]);
});
