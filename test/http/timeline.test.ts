import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as api from "@respool/client/api";
import { expect, test } from "vitest";
import { call, result, text } from "../support/blocks.ts";
import { write } from "../support/files.ts";
import { httpApi } from "./api.ts";

const { ok, fails, start, say } = httpApi();

/** One turn with a tool call that edits two files. */
async function turn() {
  const session = await start({ "src/a.ts": "a\n", "src/deep/b.ts": "b\n", "z.md": "z\n" });
  const { at, dir } = session;
  const append = async (role: string, ...content: object[]) =>
    (await ok(api.messageReply, `POST ${at}/messages`, { role, content, author: "agent" })).op;
  const prompt = await say(at, "edit them");
  const called = await append("assistant", text("On it."), call("c1", "bash", { command: "make" }));
  write(dir, { "src/a.ts": "A\n", "z.md": null });
  const answered = await append("tool", result("c1", "made"));
  return { ...session, prompt, called, answered, reply: await append("assistant", text("Done.")) };
}

test("the timeline gives any stretch by rank, with tool calls marked and rewound ops flagged", async () => {
  const { at, prompt, called, answered } = await turn();
  await ok(api.rewindReply, `POST ${at}/rewind`, { to: prompt });
  const { total, ops } = await ok(api.timelineReply, `GET ${at}/timeline`);
  expect([total, ops.map(({ rewound }) => rewound ?? "-").join(" ")]).toEqual([7, "- - all all all all -"]);
  expect(ops[2]).toMatchObject({
    id: called,
    calls: [{ id: "c1", name: "bash", subject: "make" }],
    words: "On it.",
    preview: "bash(make)",
  });
  expect(ops[4]).toMatchObject({ id: answered, results: ["c1"] });
  expect(await ok(api.timelineReply, `GET ${at}/timeline?start=2&limit=2`)).toMatchObject({
    start: 2,
    ops: ops.slice(2, 4),
  });
  expect(await ok(api.timelineReply, `GET ${at}/timeline?limit=2`)).toMatchObject({ start: 5, ops: ops.slice(5) });
  expect(await ok(api.timelineReply, `GET ${at}/timeline?start=99`)).toMatchObject({ start: 7, ops: [] });

  await ok(api.undoReply, `POST ${at}/undo`, {});
  const after = await ok(api.timelineReply, `GET ${at}/timeline`);
  expect(after.ops.filter(({ rewound, undone }) => rewound || undone)).toMatchObject([
    { kind: "session.rewound", undone: true },
  ]);
});

test("a point knows its rank, its prompt, and where its file changes began", async () => {
  const { at, prompt, called, answered, reply } = await turn();
  const point = await ok(api.pointReply, `GET ${at}/point?at=${answered}`);
  expect(point).toMatchObject({ op: { id: answered }, rank: 4, messages: 3, prompt, before: called });
  expect(await ok(api.pointReply, `GET ${at}/point?rank=4`)).toEqual(point);
  expect(await ok(api.pointReply, `GET ${at}/point`)).toMatchObject({ op: { id: reply }, prompt, before: null });
  expect(await fails(`GET ${at}/point?rank=6`)).toMatchObject({ code: "UNKNOWN_REF" });
  expect(await fails(`GET ${at}/point?rank=1&at=HEAD`)).toMatchObject({ code: "BAD_REQUEST" });
});

test("a folder lists only its own children, folders first and by pages, and a file is its one entry", async () => {
  const { at, dir, prompt } = await turn();
  symlinkSync("src", join(dir, "link"));
  await say(at, "linked");
  const list = async (query: string) =>
    (await ok(api.folderReply, `GET ${at}/folder?${query}`)).entries.map(({ type, path }) => `${type} ${path}`);
  expect(await list(`at=${prompt}`)).toEqual(["folder src", "file z.md"]);
  expect(await list("path=src")).toEqual(["folder src/deep", "file src/a.ts"]);
  expect([await list("path=src/a.ts"), await list("path=link")]).toEqual([["file src/a.ts"], ["symlink link"]]);
  const { next } = await ok(api.folderReply, `GET ${at}/folder?path=src&limit=1`);
  expect(await list(`path=src&cursor=${next}`)).toEqual(["file src/a.ts"]);
  expect(await fails(`GET ${at}/folder?path=z.md`)).toMatchObject({ code: "NOT_FOUND" });
  expect(await fails(`GET ${at}/folder?path=../x`)).toMatchObject({ code: "BAD_PATH" });
});

test("a diff can be narrowed and can compare conversations, as a rewind's dry run does", async () => {
  const { at, prompt, called, answered, reply } = await turn();
  const diff = (query: string) => ok(api.diffReply, `GET ${at}/diff?from=${reply}&to=${prompt}&${query}`);
  expect(await diff("path=src")).toMatchObject({
    files: [{ path: "src/a.ts" }],
    diff: expect.not.stringContaining("z.md"),
  });
  expect(await diff("limit=1")).toMatchObject({ files: [{ path: "src/a.ts" }], omitted: 1 });
  const { chat } = await diff("chat");
  expect(chat).toMatchObject({
    added: { count: 0 },
    removed: { count: 3, first: [called, answered, reply].map((op) => ({ op, author: "agent" })) },
  });
  expect((await ok(api.rewindReply, `POST ${at}/rewind`, { to: prompt, dryRun: true })).chat).toEqual(chat);
});

test("stats can count only the newest messages, and a session lists its authors", async () => {
  const { at, answered, reply } = await turn();
  expect(await ok(api.statsReply, `GET ${at}/stats?last=2`)).toMatchObject({
    earlier: 2,
    messages: [{ op: answered }, { op: reply }],
  });
  expect((await ok(api.statsReply, `GET ${at}/stats?last=4`)).earlier).toBeUndefined();
  const [newest] = (await ok(api.sessionsReply, "GET /v1/sessions")).sessions;
  expect(newest).toMatchObject({ authors: ["agent", expect.any(String)], shared: false });
});

test("a merge that names the reviewed head refuses later work, also uncaptured", async () => {
  const { at, dir } = await turn();
  const tree = await ok(api.addWorktreeReply, `POST ${at}/worktrees`, { name: "x", dir: `${dir}-x` });
  write(tree.dir, { seen: "1" });
  const { head } = await ok(api.reviewReply, `POST ${at}/review`, { source: tree.branch, branch: "main" });
  write(tree.dir, { unseen: "1" });
  const body = { from: tree.branch, branch: "main" };
  expect(await fails(`POST ${at}/merge`, { ...body, head })).toMatchObject({ status: 409, code: "HEAD_MOVED" });
  expect((await ok(api.rewriteReply, `POST ${at}/merge`, { ...body, head: tree.branch })).changed).toHaveLength(2);
});
