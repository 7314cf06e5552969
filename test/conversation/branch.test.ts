import { expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { home, talk } = sharedHome();

test("a switch moves chat and files, and creating a branch moves nothing", async () => {
  const t = await talk("a b");
  await t.session.branch({ name: "try/1", from: "HEAD~1" });
  await t.holds("a b");
  await t.on("try/1", "c");
  await t.holds("a c");
  await t.on("main");
  await t.holds("a b");
  expect((await t.session.branches()).branches).toMatchObject([
    { name: "main", current: true, messages: 2, checkouts: [t.dir] },
    { name: "try/1", current: false, messages: 2, checkouts: [] },
  ]);
});

test("uncaptured work stays with the branch that a switch leaves", async () => {
  const t = await talk("a");
  await t.fork("side");
  write(t.dir, { a: "edited", draft: "new" });
  await t.on("main");
  await t.holds("a");
  expect(read(t.dir, "a")).toBe("a");
  await t.on("side");
  expect([read(t.dir, "a"), read(t.dir, "draft")]).toEqual(["edited", "new"]);
});

test("a branch that only talks changes no file", async () => {
  const t = await talk("a");
  await t.fork("side");
  await say(t.session, "idea");
  expect((await t.session.switch({ to: "main" })).changed).toEqual([]);
  expect((await t.session.merge({ from: "side" })).changed).toEqual([]);
  await t.holds("a idea", "a");
});

test("a conversation with no folder branches, switches, rebases and merges", async () => {
  const client = await home.connect();
  const session = client.session((await client.init()).session);
  await say(session, "a");
  await session.branch({ name: "side" });
  await session.append({ role: "user", content: "b", branch: "side" });
  await say(session, "c");
  await session.switch({ to: "side" });
  await session.patch({ files: { f: { text: "f" } } });
  await session.rebase({ onto: "main" });
  expect(await chat(session)).toEqual(["a", "c", "b"]);
  expect((await failure(session.deleteBranch("side"))).code).toBe("BRANCH_IN_USE");
  await session.switch({ to: "main" });
  await session.merge({ from: "side" });
  expect([await chat(session), await paths(session)]).toEqual([["a", "c", "b"], ["f"]]);
});

test("a deleted branch stays reachable, and its name starts afresh", async () => {
  const t = await talk("a");
  await t.fork("side", "b c");
  await t.session.drop({ range: "HEAD~1" });
  await t.on("main", "d");
  const { was } = await t.session.deleteBranch("side");
  expect((await t.session.branches()).branches.map(({ name }) => name)).toEqual(["main"]);
  await refusal(t, "UNKNOWN_BRANCH", () => t.session.switch({ to: "side" }));

  await t.fork("side", "e");
  await t.holds("a d e");
  await refusal(t, "NOTHING_TO_UNDO", () => t.session.undo());
  await t.session.merge({ from: was });
  await t.holds("a d e c", "a b c d e");
});

test("names that are taken, unreachable or in use are refused", async () => {
  const t = await talk("a");
  await t.session.checkpoint({ label: "v1" });
  await t.fork("side");
  for (const name of ["side", "main", "v1"]) await refusal(t, "BRANCH_EXISTS", () => t.session.branch({ name }));
  for (const name of ["HEAD", "a..b", "x~1", "two words", "-x"])
    await refusal(t, "BAD_REQUEST", () => t.session.branch({ name }));
  for (const name of ["side", "main"]) await refusal(t, "BRANCH_IN_USE", () => t.session.deleteBranch(name));
  await refusal(t, "UNKNOWN_BRANCH", () => t.session.deleteBranch("none"));
  await refusal(t, "UNKNOWN_REF", () => t.session.branch({ name: "x", from: "none" }));
});
