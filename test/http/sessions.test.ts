import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as api from "@respool/client/api";
import { expect, test } from "vitest";
import type { z } from "zod";
import { read, shell, snapshot, write } from "../support/files.ts";
import { Random } from "../support/random.ts";
import { httpApi } from "./api.ts";

const { home, send, ok, fails, start, say, chat } = httpApi();
const bytes = async (route: string) => Buffer.from(await (await send(route)).arrayBuffer());

/** Two turns, each with its own content of `a`. */
async function twoTurns() {
  const started = await start({ a: "1" });
  const first = await say(started.at, "one");
  write(started.dir, { a: "2" });
  return { ...started, first, second: await say(started.at, "two") };
}

/** Every page of a list. `between` runs after each. */
async function pages<T extends { next: string | null }>(schema: z.ZodType<T>, route: string, between = async () => {}) {
  const all = [await ok(schema, route)];
  for (let next = all[0]?.next; next; next = all.at(-1)?.next) {
    await between();
    all.push(await ok(schema, `${route}&cursor=${next}`));
  }
  return all;
}

test("a message is a string or blocks, and comes back in the neutral format", async () => {
  const { at } = await start();
  const blocks = [
    { type: "thinking", text: "hm", signature: "sig" },
    { type: "text", text: `nul \0, half an emoji \ud83d, ${"long ".repeat(2000)}` },
    { type: "image", mediaType: "image/png", data: "AAAA" },
    { type: "tool-call", id: "c1", name: "read", input: { path: ["a", 1, null] } },
  ];
  const sent = [
    { role: "system", author: "ann", content: [{ type: "text", text: "rules" }] },
    { role: "assistant", author: "agent", content: blocks },
    { role: "tool", author: "agent", content: [{ type: "tool-result", id: "c1", content: "no", isError: true }] },
  ];
  const expected = [];
  for (const message of sent) {
    const body = message.role === "system" ? { ...message, content: "rules" } : message;
    expected.push({ op: (await ok(api.messageReply, `POST ${at}/messages`, body)).op, ...message });
  }
  expect((await ok(api.contextReply, `GET ${at}/context?format=neutral`)).messages).toEqual(expected);
});

test("context takes a point, and a number of newest messages", async () => {
  const { at, first } = await twoTurns();
  await ok(api.checkpointReply, `POST ${at}/checkpoints`, { label: "green", author: "ann" });
  await say(at, "three");
  expect(await chat(at, `at=${first.slice(0, 12)}`)).toEqual(["one"]);
  expect(await chat(at, "at=HEAD~1")).toEqual(["one", "two"]);
  expect(await chat(at, "at=green&last=1")).toEqual(["two"]);
  expect(await chat(at, "at=main&last=2")).toEqual(["two", "three"]);
  expect(await chat(at, "last=0")).toEqual([]);
});

test("tree, files and objects give a point's entries and exact bytes", async () => {
  const big = new Random(1).bytes(700_000);
  const path = "ü dir/50%+#?.bin";
  const { dir, at, head } = await start({ [path]: big, empty: "" });
  shell(dir, "rm -r ü*; mkdir folder; ln -s ../outside link; chmod 700 empty");
  await ok(api.checkpointReply, `POST ${at}/checkpoints`);

  expect((await ok(api.treeReply, `GET ${at}/tree`)).entries).toMatchObject([
    { path: "empty", type: "file", size: 0, mode: 0o700 },
    { path: "folder", type: "folder" },
    { path: "link", type: "symlink", target: "../outside" },
  ]);
  const file = `GET ${at}/files/${path.split("/").map(encodeURIComponent).join("/")}`;
  const entry = (await ok(api.treeReply, `GET ${at}/tree?at=${head}`)).entries.at(-1) as { hash: string };
  expect((await bytes(`${file}?at=${head}`)).equals(big)).toBe(true);
  expect((await bytes(`GET ${at}/objects/${entry.hash}`)).equals(big)).toBe(true);
  expect([`${await bytes(`GET ${at}/files/empty`)}`, `${await bytes(`GET ${at}/files/link`)}`]).toEqual([
    "",
    "../outside",
  ]);
  expect(await fails(file)).toMatchObject({ status: 404, code: "NOT_FOUND" });
});

test("pages of ops have no gap or repeat, even while the log grows", async () => {
  const { at, first } = await twoTurns();
  await ok(api.rewindReply, `POST ${at}/rewind`, { to: first });
  await say(at, "again");
  const kinds = async (query: string) => (await ok(api.opsReply, `GET ${at}/ops?${query}`)).ops.map(({ kind }) => kind);
  expect(await kinds("")).toEqual(["message.appended", "session.rewound", "message.appended", "session.started"]);
  expect(await kinds("all")).toHaveLength(6);

  for (const query of ["", "all&"]) {
    const { ops, next } = await ok(api.opsReply, `GET ${at}/ops?${query}`);
    const paged = await pages(api.opsReply, `GET ${at}/ops?${query}limit=2`, async () => void (await say(at, "more")));
    expect([paged.flatMap((page) => page.ops), paged.length, next]).toEqual([ops, Math.ceil(ops.length / 2), null]);
  }
});

test("pages of a tree stay with their point, and pages of sessions cover them all", async () => {
  const { dir, at } = await start({ "a/b": "", "a.b": "", "a/c/d": "", "a-": "", z: "" });
  const { entries } = await ok(api.treeReply, `GET ${at}/tree`);
  const change = async () => {
    write(dir, { z: null });
    await say(at, "changed");
  };
  expect((await pages(api.treeReply, `GET ${at}/tree?limit=1`, change)).flatMap((page) => page.entries)).toEqual(
    entries,
  );

  await ok(api.startReply, "POST /v1/sessions");
  const { sessions } = await ok(api.sessionsReply, "GET /v1/sessions");
  expect((await pages(api.sessionsReply, "GET /v1/sessions?limit=1")).flatMap((page) => page.sessions)).toEqual(
    sessions,
  );
});

test("a rewind moves chat and files, and undo and redo step through it", async () => {
  const { dir, at, first } = await twoTurns();
  const reply = await ok(api.rewindReply, `POST ${at}/rewind`, { to: first });
  expect(reply).toMatchObject({ op: (await ok(api.statusReply, `GET ${at}/status`)).head, changed: [{ path: "a" }] });
  expect([read(dir, "a"), await chat(at)]).toEqual(["1", ["one"]]);
  await ok(api.undoReply, `POST ${at}/undo`);
  expect([read(dir, "a"), await chat(at)]).toEqual(["2", ["one", "two"]]);
  await ok(api.undoReply, `POST ${at}/redo`);
  expect([read(dir, "a"), await chat(at)]).toEqual(["1", ["one"]]);
});

test.each([
  [{ to: "HEAD", before: true }, "2", ["one"]],
  [{ to: "HEAD~1", only: "files" }, "1", ["one", "two"]],
  [{ to: "HEAD~1", only: "chat" }, "uncaptured", ["one"]],
])("a rewind with %j moves just that", async (body, content, messages) => {
  const { dir, at } = await twoTurns();
  write(dir, { a: "uncaptured" });
  await ok(api.rewindReply, `POST ${at}/rewind`, body);
  expect([read(dir, "a"), await chat(at)]).toEqual([content, messages]);
});

test("a dry run tells what would change, and changes nothing", async () => {
  const { dir, at, first, state } = await twoTurns();
  write(dir, { b: "uncaptured" });
  const before = await state();
  const dry = await ok(api.rewindReply, `POST ${at}/rewind`, { to: first, dryRun: true });
  expect(await state()).toEqual(before);
  expect(dry.changed.map(({ path }) => path)).toEqual(["a", "b"]);
  const chat = {
    added: { count: 0, first: [] },
    removed: { count: 1, first: [expect.objectContaining({ preview: "two" })] },
  };
  expect(dry).toEqual({ ...(await ok(api.rewindReply, `POST ${at}/rewind`, { to: first })), op: null, chat });
});

test("of rewinds that name the same head in ifHead, one is made and the rest get 409", async () => {
  const { dir, at, first, second, state } = await twoTurns();
  write(dir, { b: "uncaptured" });
  const before = await state();
  expect(await fails(`POST ${at}/rewind`, { to: first, ifHead: first })).toMatchObject({
    status: 409,
    code: "HEAD_MOVED",
  });
  expect(await state()).toEqual(before);
  const replies = await Promise.all([1, 2, 3].map(() => send(`POST ${at}/rewind`, { to: first, ifHead: second })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
});

test("taking a lease and ending it both capture", async () => {
  const { dir, at } = await start();
  write(dir, { before: "" });
  const { lease } = await ok(api.leaseReply, `POST ${at}/leases`, { author: "agent", ttl: 60 });
  write(dir, { during: "" });
  await ok(api.leaseReply, `PUT ${at}/leases/${lease}`);
  expect((await ok(api.releaseReply, `DELETE ${at}/leases/${lease}`)).changed).toMatchObject([{ path: "during" }]);
  expect((await ok(api.opsReply, `GET ${at}/ops?limit=2`)).ops.map(({ author }) => author)).toEqual([
    "agent",
    "outside",
  ]);
  expect(await fails(`DELETE ${at}/leases/${lease}`)).toMatchObject({ status: 404, code: "UNKNOWN_LEASE" });
});

test("materialize writes a point's files and conversation, and leaves the checkout alone", async () => {
  const { dir, at, state } = await start({ "sub/run": "1" });
  shell(dir, "chmod 751 sub/run; ln -s sub/run link; mkdir empty");
  const [point, files] = [await say(at, "one"), snapshot(dir)];
  write(dir, { sub: null });
  await say(at, "two");
  const before = await state();

  const out = home.folder();
  const [copy, context] = [join(out, "new/copy"), join(out, "chat.json")];
  await ok(api.materializeReply, `POST ${at}/materialize`, { at: point, dir: copy, context });
  expect(snapshot(copy)).toEqual(files);
  expect(JSON.parse(readFileSync(context, "utf8"))).toEqual(
    await ok(api.contextReply, `GET ${at}/context?at=${point}`),
  );
  expect(await state()).toEqual(before);
});

test("a materialize whose conversation cannot be written leaves no folder behind", async () => {
  const out = home.folder({ taken: "mine" });
  for (const { at } of [await start({ a: "1" }), await start()]) {
    for (const context of ["taken", "missing/chat.json"]) {
      await fails(`POST ${at}/materialize`, { at: "HEAD", dir: join(out, "new/copy"), context: join(out, context) });
      expect([existsSync(join(out, "new")), read(out, "taken")]).toEqual([false, "mine"]);
    }
  }
});

test("a session with no folder takes messages, patches, leases and rewinds, and can be materialized", async () => {
  const started = await ok(api.startReply, "POST /v1/sessions", { name: "chat only" });
  const at = `/v1/sessions/${started.session}`;
  await ok(api.patchReply, `POST ${at}/patches`, { files: { "src/a": { text: "1" } } });
  const to = await say(at, "one");
  const { lease } = await ok(api.leaseReply, `POST ${at}/leases`, { author: "agent" });
  await ok(api.patchReply, `POST ${at}/patches`, { files: { "src/a": { text: "2" } } });
  await ok(api.releaseReply, `DELETE ${at}/leases/${lease}`);
  await Promise.all(["two", "two", "two"].map((text) => say(at, text)));
  expect(await chat(at)).toHaveLength(4);
  await ok(api.rewindReply, `POST ${at}/rewind`, { to });

  const dir = home.folder();
  await ok(api.materializeReply, `POST ${at}/materialize`, { at: "HEAD", dir });
  expect([snapshot(dir), await chat(at)]).toEqual([{ "src/a": "644 1" }, ["one"]]);
  expect(await ok(api.statusReply, `GET ${at}/status`)).toMatchObject({ name: "chat only", dir: null });
});

test("a route takes its branch or its checkout, in the query or the body", async () => {
  const { dir, at } = await start({ "sub/a": "1" });
  for (const where of [{ branch: "main" }, { checkout: join(dir, "sub") }]) {
    write(dir, { "sub/a": JSON.stringify(where) });
    expect((await ok(api.checkpointReply, `POST ${at}/checkpoints`, where)).changed).toHaveLength(1);
    write(dir, { "sub/a": "again" });
    const query = new URLSearchParams(where as Record<string, string>);
    expect((await ok(api.diffReply, `GET ${at}/diff?${query}`)).diff).toContain("+again");
    const { op } = await ok(api.checkpointReply, `POST ${at}/checkpoints?${query}`);
    expect((await ok(api.showReply, `GET ${at}/ops/HEAD?${query}`)).op).toBe(op);
  }
});
