import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import * as engines from "@respool/engine";
import { Work } from "@respool/store";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { tempDir, write } from "../support/files.ts";
import { AUTHOR, type LongSession, recordLongSession } from "../support/long-session.ts";

const OPS = 4000;
/** Far fewer than the session has, and more than any call below needs. */
const FEW = 700;

const root = tempDir(afterAll);
const [home, dir] = [join(root, "home"), join(root, "work")];
const call = { author: AUTHOR, work: new Work() };
let recorded: LongSession;

beforeAll(async () => {
  for (const path of [home, dir]) mkdirSync(path);
  const engine = await engines.openEngine({ home });
  recorded = await recordLongSession(engine, dir, OPS).finally(() => engine.close());
});

/** How many rows `use` reads from the store, in an engine that has none in memory. */
async function rowsRead(use: (scope: engines.Scope) => unknown) {
  const engine = await engines.openEngine({ home });
  // Folding is no part of any call, and the last test does it.
  vi.spyOn(engine.replica, "fold").mockResolvedValue();
  try {
    const scope = engines.locate(engine, recorded.id, {}, "move");
    await engines.checkpoint(scope, call, {});
    const spies = [vi.spyOn(engine.store.database, "get"), vi.spyOn(engine.store.database, "all")];
    await use(scope);
    return spies.flatMap(({ mock }) => mock.results.flatMap(({ value }) => value ?? [])).length;
  } finally {
    await engine.close();
  }
}

async function turn(scope: engines.Scope, author: string, path: string) {
  await engines.append(scope, { ...call, author }, { role: "user", content: `Write ${path}` });
  const files = { [path]: { text: `By ${author}\n` } };
  await engines.patch(scope, { ...call, author }, { files });
  await engines.append(scope, { ...call, author }, { role: "assistant", content: "Done" });
}

const lastAt = (point: keyof LongSession) => (scope: engines.Scope) =>
  expect(engines.context(scope, { at: recorded[point], last: 50, format: "anthropic" }).messages).not.toEqual([]);

test.each<[string, (scope: engines.Scope) => unknown]>([
  ["the last messages in the middle", lastAt("middle")],
  ["the last messages after a rewind", lastAt("rewound")],
  ["the last messages after a compaction", lastAt("compacted")],
  ["a page of the log", (scope) => engines.log(scope, call, { limit: 50 })],
  ["status and sessions", async (scope) => [await engines.status(scope, call), engines.sessions(scope.engine, {})]],
  ["resuming events", (scope) => engines.events(scope, recorded.middle, new AbortController().signal).next()],
  [
    "a rewind, its undo and its redo",
    async (scope) => {
      await engines.rewind(scope, call, { to: "HEAD~8" });
      for (const step of ["undo", "redo"] as const) await engines.undoOrRedo(scope, call, step, {});
    },
  ],
  [
    "a rewind that keeps others' work",
    async (scope) => {
      await turn(scope, "other", "theirs");
      const { changed } = await engines.rewind(scope, call, { to: "HEAD~6", others: "keep" });
      expect(changed.map(({ path }) => path)).toEqual([expect.stringMatching(/^src/)]);
    },
  ],
  [
    "reverting a range",
    async (scope) => {
      for (const path of ["a", "b"]) await turn(scope, AUTHOR, path);
      const { changed } = await engines.revert(scope, call, { range: "HEAD~4..HEAD~2" });
      expect(changed.map(({ path }) => path)).toEqual(["a"]);
    },
  ],
  [
    "a merge, and reverting it",
    async (scope) => {
      await engines.createBranch(scope, call, { name: "side" });
      await turn(scope.on("side"), "other", "merged");
      const { op } = await engines.merge(scope, call, { from: "side" });
      expect((await engines.revert(scope, call, { range: op ?? "" })).changed).toMatchObject([{ path: "merged" }]);
    },
  ],
  [
    "a hook's reports",
    async ({ engine }) => {
      const transcript = join(root, "transcript.jsonl");
      const report = {
        agent: "claude-code",
        id: "c",
        cwd: dir,
        transcript,
        session: recorded.id,
        tell: "all",
      } as const;
      for (const event of ["prompt", "before", "after", "end", "prompt"] as const) {
        const row = { type: "user", uuid: `${Math.random()}`, message: { role: "user", content: event } };
        if (event === "before") appendFileSync(transcript, `${JSON.stringify(row)}\n`);
        if (event === "after") write(dir, { hooked: "" });
        await engines.record(engine, call, { ...report, event });
      }
    },
  ],
])("%s reads few rows of a long session", async (_, use) => {
  expect(await rowsRead(use)).toBeLessThan(FEW);
});

test("a long session passes verify, and a rebuild from its documents gives the same conversation", async () => {
  const engine = await engines.openEngine({ home });
  const messages = () => engines.context(engines.locate(engine, recorded.id, {}, "read"), {}).messages;
  try {
    const before = messages();
    expect(await engines.verify(engine, call.work, { rebuild: true })).toMatchObject({ ok: true, problems: [] });
    expect(messages()).toEqual(before);
    expect(before.length).toBeGreaterThan(FEW * 4);
  } finally {
    await engine.close();
  }
});
