import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedHome } from "../conversation/talk.ts";
import { chat, failure, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { soon } from "../sync/machines.ts";
import { opText, stockClient } from "../sync/stock-client.ts";

const { home, talk } = sharedHome();
const from = "agent/bot";

/** A project, and a worktree in which `bot` was asked for something and left it uncaptured. */
async function project(work: Record<string, string> = { feature: "new\n" }) {
  const main = await talk("", { base: "base\n", ".gitignore": "*.local\n" });
  const { dir } = await main.session.addWorktree({ name: "bot" });
  const bot = { dir, session: main.client.session(main.session.id, { checkout: dir, author: "bot" }) };
  const prompt = await say(bot.session, "add a feature", "ada");
  write(dir, work);
  const names = async () => (await main.session.branches()).branches.map(({ name }) => name);
  return { main, session: main.session, bot, prompt, names };
}

/** A guard that logs each run outside the scratch folder. */
function counting(script: string) {
  const log = join(home.folder({ runs: "" }), "runs");
  return { command: ["sh", "-c", `echo >> ${log}; ${script}`], runs: () => readFileSync(log, "utf8").length };
}

test("review shows uncaptured work from its base, with prompts and conflicts, and a squash brings one message", async () => {
  const { main, session, bot, prompt } = await project({ feature: "new\n", base: "theirs\n" });
  await main.edit("meanwhile", { base: "ours\n", other: "x" });
  const review = await session.review({ source: from });
  expect(review).toMatchObject({
    head: (await bot.session.status()).head,
    authors: ["bot"],
    prompts: [{ op: prompt, text: "add a feature" }],
    files: [{ path: "base" }, { path: "feature" }],
    conflicts: [{ path: "base" }],
    approval: { required: false, by: [] },
  });
  expect(review.diff).toContain("-base\n+theirs\n");

  write(bot.dir, { late: "x" });
  const { op } = await session.merge({ from, squash: true });
  expect(await chat(session)).toEqual(["meanwhile", expect.stringMatching(/add a feature.*late/s)]);
  expect((await session.show(op)).from).toBe((await bot.session.status()).head);
  expect((await session.blame({ path: "feature" })).lines).toMatchObject([{ author: "bot", prompt }]);
});

test("discard keeps ignored files, and undo brings back the branch and its worktree with uncaptured work", async () => {
  const { session, bot, names } = await project({ feature: "new\n", "key.local": "x" });
  expect((await failure(session.discard({ source: from }))).code).toBe("UNCAPTURED_FILES");
  write(bot.dir, { "key.local": null, later: "y" });
  await session.discard({ source: from });
  expect([await names(), existsSync(bot.dir)]).toEqual([["main"], false]);

  expect((await session.undo()).warnings).toEqual([]);
  expect(readdirSync(bot.dir).sort()).toEqual([".gitignore", "base", "feature", "later"]);
  expect(await chat(bot.session)).toEqual(["add a feature"]);
  write(bot.dir, { last: "z" });
  await session.redo();
  expect([await names(), existsSync(bot.dir)]).toEqual([["main"], false]);
  await session.undo();
  expect(readdirSync(bot.dir)).toContain("last");
});

test("a protected branch takes only a head that someone else approved", async () => {
  const { main, session, bot } = await project();
  await session.protect({ target: "main" });
  expect((await failure(session.approve({ source: from, author: "bot" }))).code).toBe("OWN_WORK");
  await refusal(main, "NOT_APPROVED", () => session.merge({ from }));

  const { head } = await session.approve({ source: from });
  write(bot.dir, { sneaked: "x" });
  expect((await failure(session.merge({ from }))).code).toBe("NOT_APPROVED");
  expect((await session.review({ source: from })).approval).toEqual({ required: true, by: [], voided: true });
  await refusal(main, "HEAD_MOVED", () => session.approve({ source: from, head }));
  await refusal(main, "NOT_APPROVED", () => session.merge({ from: head }));

  await bot.session.approve({ source: from, author: "ada" });
  await bot.session.checkpoint();
  await session.merge({ from });
  expect(readdirSync(main.dir)).toContain("sneaked");
});

test("a reviewer who stands in the worktree does not become the author of its work", async () => {
  const { bot } = await project();
  expect((await bot.session.review({ source: from, author: "ada" })).authors).toEqual(["bot"]);
  expect((await failure(bot.session.approve({ source: from }))).code).toBe("OWN_WORK");
});

test("no other command brings work into a protected branch, and its own past stays in reach", async () => {
  const { main, session, bot, prompt } = await project();
  const op = await say(bot.session, "done");
  const [own = ""] = await main.steps("own");
  await session.protect({ target: "main" });
  await session.branch({ name: "copy", from: op });
  for (const request of [{ from: op }, { from: "copy" }, { from, only: "files" as const }])
    await refusal(main, "NOT_APPROVED", () => session.merge(request));
  await refusal(main, "PROTECTED", () => session.pick({ range: `main..${from}` }));
  await refusal(main, "PROTECTED", () => session.rebase({ onto: from }));
  await refusal(main, "PROTECTED", () => session.rewind({ to: op, only: "files" }));

  await session.approve({ source: from });
  await session.merge({ from });
  await session.rewind({ to: prompt });
  await session.rewind({ to: own });
  await session.protect({ target: "copy" });
  await refusal(main, "PROTECTED", () => session.discard({ source: "copy" }));
  await session.protect({ target: "main", off: true });
  await session.rewind({ to: op });
});

test("a peer can neither approve nor lift a protection, and its token reaches no route", async () => {
  const { main, session } = await project();
  const { head } = await session.review({ source: from });
  const { op } = await session.protect({ target: "main" });
  const invite = await session.share();
  const peer = await stockClient(invite);
  const approval = peer.push(opText(op, "review.approved", { source: from, head }));
  const lifted = peer.push(opText(approval, "review.protected", { target: "main", off: true }));
  await soon(async () => (await session.status()).head).toBe(lifted);
  await refusal(main, "NOT_APPROVED", () => session.merge({ from }));

  const headers = { authorization: `Bearer ${new URL(invite.sync).searchParams.get("token")}` };
  for (const route of ["review", "approve", "discard", "protect", "guards", "bisect"]) {
    const reply = await fetch(`${main.client.url}/v1/sessions/${session.id}/${route}`, { method: "POST", headers });
    expect(reply.status, route).toBe(403);
  }
});

test("a guard runs on the merged files, tells the agent once, and is not run again once it has passed", async () => {
  const { main, session, bot } = await project({ feature: "TODO\n" });
  await main.steps("ours");
  const { command, runs } = counting("test -e ours && ! grep -H TODO feature");
  await session.addGuard({ name: "todo", command });
  expect((await bot.session.guards()).guards).toMatchObject([{ name: "todo" }]);
  for (const _ of [1, 2])
    expect((await session.review({ source: from })).guards).toMatchObject([{ ok: false, output: "feature:TODO\n" }]);
  expect(runs()).toBe(1);

  for (const _ of [1, 2]) expect((await failure(session.merge({ from }))).code).toBe("GUARD_FAILED");
  expect(await chat(bot.session)).toEqual(["add a feature", expect.stringContaining("feature:TODO")]);
  expect(existsSync(join(main.dir, "feature"))).toBe(false);

  write(bot.dir, { feature: "done\n" });
  await session.review({ source: from });
  await session.merge({ from });
  expect([runs(), readdirSync(join(home.home, "scratch"))]).toEqual([4, []]);
});

test("the checkout is free while a guard runs, and a result that changed meanwhile is checked again", async () => {
  const { main, session } = await project();
  const go = join(home.folder(), "go");
  const { command, runs } = counting(`until test -e ${go}; do sleep 0.02; done; test ! -e poison`);
  await session.addGuard({ name: "slow", command });
  const merging = failure(session.merge({ from }));
  await soon(runs).toBe(1);
  await main.steps("poison");
  write(join(go, ".."), { go: "" });
  expect([(await merging).code, runs()]).toEqual(["GUARD_FAILED", 2]);
});

test("a guard's time limit ends its children, and only the label is blocked", async () => {
  const { session, dir } = await talk();
  const pid = join(home.folder(), "pid");
  const command = ["sh", "-c", `sleep 600 & echo $! > ${pid}; wait`];
  await session.addGuard({ name: "hangs", command, timeout: 0.5, onCheckpoint: true });
  write(dir, { work: "x" });
  expect((await failure(session.checkpoint({ label: "ok" }))).message).toContain("ran past its limit");
  await home.ended(Number(readFileSync(pid, "utf8")));
  expect((await session.status()).changed).toEqual([]);
  expect((await failure(session.show("ok"))).code).toBe("UNKNOWN_REF");
  await session.checkpoint();

  await session.addGuard({ name: "hangs", command: ["true"], onCheckpoint: true });
  write(dir, { more: "x" });
  expect((await session.checkpoint({ label: "ok" })).changed).toMatchObject([{ path: "more" }]);
});

test("on the command line a guard keeps its PATH, and a refusal prints its output", async () => {
  const { main } = await project();
  const bin = home.folder({ check: "#!/bin/sh\necho first; echo second; exit 3\n" });
  chmodSync(join(bin, "check"), 0o755);
  await home.run(["guard", "add", "mine", "--", "check", "--strict"], {
    cwd: main.dir,
    env: { PATH: `${bin}:${home.env.PATH}` },
  });
  const { code, stderr } = await home.run(["merge", from], { cwd: main.dir });
  expect(code).toBe(1);
  expect(stderr).toContain("`check --strict` exited with 3. [GUARD_FAILED]\n\nfirst\nsecond\n");
});
