import { join } from "node:path";
import { expect, test } from "vitest";
import { read, write } from "../support/files.ts";
import { faultsOf } from "../support/validator/index.ts";
import { desk, exported, said } from "./desk.ts";
import * as rows from "./rows.ts";

const { claude, gemini, jsonl, openCode, pi, piHeader, SAMPLES } = rows;
const { home, load } = desk();

test.each(SAMPLES)("$format is told from the content, whatever the file is called", async (sample) => {
  const { at, format, warnings, branches } = await load(sample.content, undefined, "rollout-gemini.txt");
  expect([format, warnings, branches, await said(at)]).toEqual([sample.format, [], ["main"], sample.said]);
  const { ops } = await at.log();
  expect(ops.every((op) => op.imported)).toBe(true);
  expect(ops.find(({ role }) => role)?.time).toBe(Date.parse(rows.TIME));
});

test.each(SAMPLES)(
  "a BOM, CRLF, UTF-16, blank lines and pretty-printing change nothing in $format",
  async ({ content }) => {
    const { dir, session, head } = await load(content);
    const values = (content.startsWith("{\n") ? [content] : content.trim().split("\n")).map((row) => JSON.parse(row));
    for (const form of [
      `\ufeff${content.replaceAll("\n", "\r\n\r\n")}`,
      Buffer.from(`\ufeff${content}`, "utf16le"),
      Buffer.from(content, "utf16le").swap16(),
      values.map((value) => JSON.stringify(value, null, "\t")).join("\n"),
    ])
      expect(await load(form, dir)).toMatchObject({ session, head, added: 0, warnings: [] });
  },
);

test.each([
  ["anthropic", rows.anthropicRequest],
  ["openai", rows.openAiMessages],
  ["openai", { model: "m", messages: rows.openAiMessages }],
])("%s messages import, bare or in a request", async (format, value) => {
  const loaded = await load(JSON.stringify(value));
  expect(loaded.format).toBe(format);
  expect(await said(loaded.at)).toEqual(["system: Be brief.", "user: ask", "assistant: Read(a)", "tool: read a"]);
});

test("a grown array finds its session, and one that only starts alike does not", async () => {
  const { dir, session } = await load(JSON.stringify(rows.openAiMessages.slice(0, 3)));
  expect(await load(JSON.stringify(rows.openAiMessages), dir)).toMatchObject({ session, added: 1 });
  const other = [...rows.openAiMessages.slice(0, 2), { role: "assistant", content: "no" }];
  expect((await load(JSON.stringify(other), dir)).session).not.toBe(session);
});

test.each(SAMPLES.slice(0, 4))(
  "a $format log that is imported after each line ends as it would at once",
  async (sample) => {
    const [dir, lines, sessions] = [home.folder(), sample.content.split(/(?<=\n)/), new Set()];
    for (let count = 2; count <= lines.length; count++) {
      const content = lines.slice(0, count).join("");
      const { at, session } = await load(content, dir);
      sessions.add(session);
      expect(await exported(at, sample.format)).toBe(content);
    }
    const older = await load(lines.slice(0, 2).join(""), dir);
    expect([sessions.size, older.added, await said(older.at)]).toEqual([1, 0, sample.said]);
  },
);

test("what is new goes after messages that were added meanwhile", async () => {
  const first = [piHeader, pi("a", null, "user")];
  const { at, dir } = await load(jsonl(first));
  await at.append({ role: "user", content: "mine" });
  expect((await load(jsonl([...first, pi("b", "a", "assistant")]), dir)).added).toBe(1);
  expect(await said(at)).toEqual(["user: a", "user: mine", "assistant: b"]);
});

test("good lines around NUL bytes and half lines are kept, and the bad ones are reported by number", async () => {
  const [a, b, c] = [pi("a", null, "user"), pi("b", "a", "assistant"), pi("c", "b", "user")];
  const { at, warnings } = await load(
    `${jsonl([piHeader, a])}\0\0\0\n${jsonl([b])}{"id":"x",\n${jsonl([c])}{"type":"mess`,
  );
  expect(warnings).toEqual(["chat.jsonl, lines 3, 5, 7: damaged, and left out."]);
  expect(await said(at)).toEqual(["user: a", "assistant: b", "user: c"]);
});

test.each([
  [[piHeader, pi("a", null, "user"), pi("b", "gone", "assistant")], 3],
  [[claude("a", null, "user"), claude("b", "gone", "assistant")], 2],
])("a parent that is not in the file is reported, and loses nothing", async (given, line) => {
  const { at, warnings } = await load(jsonl(given));
  expect(warnings).toEqual([expect.stringContaining(`line ${line}: the parent is not in the file`)]);
  expect(await said(at)).toEqual(["user: a", "assistant: b"]);
});

test.each([
  [[pi("a", null, "user"), { ...pi("b", "a", "user"), type: "Message" }]],
  [[claude("a", null, "user"), claude("b", "a", "User")]],
  [[rows.codexSays("user", "a"), { ...rows.codexSays("user", "b"), type: "item" }]],
  [[gemini("a", "user"), gemini("b", "model")]],
])("a message in a record of an unknown type is reported", async (given) => {
  expect((await load(jsonl(given))).warnings).toEqual([expect.stringMatching(/line 2: .* unknown type/)]);
});

test("U+2028 and half an emoji stay in one message, and reach a model well formed", async () => {
  const { at } = await load(jsonl([claude("a", null, "user", "one\u2028two \ud83d")]));
  expect(await said(at)).toEqual(["user: one\u2028two \ud83d"]);
  expect(faultsOf("anthropic", await at.context({ format: "anthropic" }))).toEqual([]);
  expect(await exported(at, "pi")).toContain("one\u2028two \ufffd");
});

test("the live branch is main, also once the agent has moved to another", async () => {
  const tree = [piHeader, pi("a", null, "user"), pi("b", "a", "assistant")];
  const { dir } = await load(jsonl(tree));
  const { at, branches, added } = await load(jsonl([...tree, pi("c", "a", "assistant")]), dir);
  expect([added, await said(at)]).toEqual([1, ["user: a", "assistant: c"]]);
  expect(await said(at, branches[0])).toEqual(["user: a", "assistant: b"]);
});

const piV1 = (role: string, words: string) => ({ type: "message", message: { role, content: words } });
test.each([
  [
    "pi",
    [
      piHeader,
      pi("a", null, "user"),
      pi("b", "a", "user"),
      { type: "compaction", id: "c", parentId: "b", summary: "sum", firstKeptEntryId: "b" },
    ],
    ["user: sum", "user: b"],
  ],
  [
    "pi 1",
    [
      { ...piHeader, version: undefined },
      piV1("user", "a"),
      piV1("user", "b"),
      { type: "compaction", summary: "sum", firstKeptEntryIndex: 2 },
    ],
    ["user: sum", "user: b"],
  ],
  [
    "claude-code",
    [
      claude("a", null, "user"),
      { type: "system", subtype: "compact_boundary", uuid: "b", parentUuid: null, logicalParentUuid: "a" },
      { ...claude("sum", "b", "user"), isCompactSummary: true },
    ],
    ["user: sum"],
  ],
  [
    "codex",
    [...rows.codex, { type: "compacted", payload: { replacement_history: [rows.codexSays("user", "sum").payload] } }],
    ["user: sum"],
  ],
  [
    "opencode",
    [
      openCode("a", "user"),
      openCode("b", "user", [{ type: "compaction" }]),
      openCode("sum", "assistant", undefined, { summary: true }),
    ],
    ["user: sum"],
  ],
])("a compaction by %s is kept, with what it replaced", async (_, given, expected) => {
  const { at } = await load(jsonl(given));
  expect(await said(at)).toEqual(expected);
  const compaction = (await at.log()).ops.find(({ kind }) => kind === "context.compacted");
  expect((await said(at, compaction?.parents[0]))[0]).toMatch(/^user: a/);
});

test.each([
  [
    "codex",
    [
      ...rows.codex,
      rows.codexSays("user", "oops"),
      { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } },
    ],
  ],
  ["gemini", [...rows.geminiLog, gemini("oops", "user"), { $rewindTo: "oops" }]],
  ["gemini", [...rows.geminiLog, gemini("oops", "user"), { $patch: { removeIds: ["oops"] } }]],
] as const)("a turn that %s took back becomes a branch", async (format, given) => {
  const { at, branches } = await load(jsonl([...given]));
  expect((await said(at)).at(-1)).toBe("assistant: done");
  expect((await said(at, branches[0])).at(-1)).toBe("user: oops");
  expect(await exported(at, format)).toBe(jsonl([...given]));
});

test("Gemini's patch to an earlier result is applied", async () => {
  const updates = [{ id: "call", toolCalls: [{ id: "a", result: rows.geminiResult("masked") }] }];
  const { at } = await load(jsonl([...rows.geminiLog, { $patch: { updates } }]));
  expect(await said(at)).toEqual(["user: ask", "assistant: Read(a)", "tool: masked", "assistant: done"]);
});

test("subagents become branches, from the file and from its folder", async () => {
  const side = (uuid: string, agentId: string) => ({ ...claude(uuid, null, "user"), isSidechain: true, agentId });
  const dir = home.folder({ "chat/subagents/agent-far.jsonl": jsonl([side("x", "far")]) });
  const { at, branches } = await load(jsonl([claude("a", null, "user"), side("y", "near")]), dir);
  const chats = await Promise.all(branches.map(async (name) => [name, ...(await said(at, name))].join(" ")));
  expect(chats).toEqual(["main user: a", "subagent/far user: x", "subagent/near user: y"]);
});

test("a rewind to an imported point leaves the files alone, and says so", async () => {
  const { at, dir } = await load(SAMPLES[0].content);
  write(dir, { kept: "1" });
  expect((await at.rewind({ to: "HEAD~3" })).warnings).toEqual([expect.stringContaining("left alone")]);
  expect([read(dir, "kept"), await said(at)]).toEqual(["1", ["user: ask"]]);
});

test.each([
  ["", "it is empty"],
  ["# Notes\n", "it is not JSON"],
  ['{"name": "shop"}', "no message of a known format"],
  [jsonl([piHeader]), "holds no messages"],
])("%j is refused with the reason, and creates nothing", async (content, reason) => {
  const dir = home.folder();
  await expect(load(content, dir)).rejects.toMatchObject({
    code: "BAD_TRANSCRIPT",
    message: expect.stringContaining(reason),
  });
  expect((await (await home.connect()).sessions({ cwd: dir })).sessions).toEqual([]);
});

test("a session may have no folder, but not a shared one, nor a format other than the one named", async () => {
  const { client, dir, session } = await home.start({ chat: SAMPLES[0].content });
  const file = join(dir, "chat");
  const alone = await client.import({ file });
  expect(await client.import({ file })).toMatchObject({ session: alone.session, dir: null, added: 0 });
  await expect(client.import({ file, format: "codex" })).rejects.toMatchObject({ code: "BAD_TRANSCRIPT" });
  await session.share();
  await expect(client.import({ file, dir })).rejects.toMatchObject({ code: "FOLDER_SHARED" });
});
