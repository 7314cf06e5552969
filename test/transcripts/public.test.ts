import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { faultsOf, MODEL_FORMATS } from "../support/validator/index.ts";
import { AGENTS, desk, exported } from "./desk.ts";

const DIR = process.env.RESPOOL_TRANSCRIPTS ?? fileURLToPath(new URL("../../../shared/transcripts", import.meta.url));
const { load } = desk();

test.for([
  ["pi-v1-long.jsonl", "pi", 391, 373],
  ["pi-v3-small.jsonl", "pi", 0, 0],
  ["claude-code-linear.jsonl", "claude-code", 27, 27],
  ["claude-code-open-call.jsonl", "claude-code", 3, 2],
  ["codex-short.jsonl", "codex", 34, 34],
  ["codex-record-types.jsonl", "codex", 6, 6],
  ["gemini-short.json", "gemini", 3, 3],
  ["gemini-log.jsonl", "gemini", 1, 1],
] as const)("%s imports whole, and exports to every format", async ([name, agent, calls, results], { skip }) => {
  skip(!existsSync(DIR), `no public transcripts in ${DIR}; RESPOOL_TRANSCRIPTS names another folder`);
  const content = readFileSync(join(DIR, name), "utf8");
  const { at, format, warnings } = await load(content);
  expect([format, warnings]).toEqual([agent, []]);

  // What a compaction replaced counts too.
  const compactions = (await at.log({ limit: 200 })).ops.filter(({ kind }) => kind === "context.compacted");
  const points = [undefined, ...compactions.map(({ parents }) => parents[0])];
  const chats = await Promise.all(points.map(async (point) => (await at.context({ at: point })).messages));
  const blocks = [...new Map(chats.flat().map(({ op, content }) => [op, content])).values()].flat();
  const count = (all: { type: string }[]) =>
    ["tool-call", "tool-result"].map((kind) => all.filter(({ type }) => type === kind).length);
  expect(count(blocks)).toEqual([calls, results]);

  expect((await exported(at, agent)) === content).toBe(true);
  for (const format of MODEL_FORMATS) expect(faultsOf(format, await at.context({ format })), format).toEqual([]);
  expect((await at.context({ format: "markdown" })).messages).not.toEqual([]);
  const [liveCalls] = count(chats[0]?.flatMap(({ content }) => content) ?? []);
  for (const other of AGENTS.filter((other) => other !== agent)) {
    const back = await load(await exported(at, other));
    const { messages } = await back.at.context();
    expect([back.format, back.warnings]).toEqual([other, []]);
    expect(count(messages.flatMap(({ content }) => content)), other).toEqual([liveCalls, liveCalls]);
  }
});
