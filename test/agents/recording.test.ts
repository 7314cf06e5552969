import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import type { SessionClient } from "@respool/client";
import { gapFile } from "@respool/model/gaps";

import { afterAll, describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { FakeAgent } from "./fake-agent.ts";
import { opOf, pathsAt } from "./story.ts";

const shared = new TestHome(undefined, afterAll);
let count = 0;

async function begin(home = shared) {
  const { client, dir } = await home.start();
  const agent = new FakeAgent(client, dir, `conversation-${++count}`);
  const { session: id } = await agent.report("start");
  return { agent, dir, client, id, session: client.session(id) };
}

/** Each message, with the files that it pins. */
async function told(session: SessionClient) {
  const { messages } = await session.context();
  const lines = messages.map(async ({ op, content }) => {
    const { preview, late } = await session.show(op);
    expect(content.length).toBeGreaterThan(0);
    return `${preview}: ${late ? "late" : (await pathsAt(session, op)).join(" ").replaceAll(".txt", "")}`;
  });
  return Promise.all(lines);
}

const turn = (name: string, before: string, after: string) => [
  `Ask ${name}: ${before}`,
  `Start ${name} Write({}): ${before}`,
  `Wrote ${name}: ${after}`,
  `Done ${name}: ${after}`,
];

/** Notes a report that did not get through, as a hook does. */
function miss(home: TestHome, { id, dir: cwd, transcript }: FakeAgent, event: string, time = 1) {
  const report = { agent: "claude-code", id, cwd, transcript, event };
  const file = gapFile(home.home, report.agent, id);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${JSON.stringify({ time, reason: "No daemon.", report })}\n`);
}

describe("a transcript that lags its hooks", () => {
  test.each([1, 2, 3, 4, 5, 6])("pins each message to the files of its own moment, seed %i", async (seed) => {
    const { agent, dir, session } = await begin();
    const random = new Random(seed);
    const lag = () => agent.flush(seed === 1 ? 0 : random.int(3));
    await agent.turn("a", lag);
    write(dir, { "h.txt": "by hand" });
    await agent.turn("b", lag);
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("b", "a h", "a b h")]);
    const patches = (await session.log()).ops.filter(({ kind }) => kind === "file.patched");
    expect(patches.map(({ author }) => author)).toEqual(["claude-code", "outside", "claude-code"]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("loses no pin and repeats nothing when the daemon is killed in mid-turn", async () => {
    const home = new TestHome();
    const { agent, id } = await begin(home);
    await agent.turn("a");
    let step = 0;
    await agent.turn("b", async () => {
      if (++step < 4) return;
      await home.kill();
      agent.client = await home.connect();
    });
    expect(await told(agent.client.session(id))).toEqual([...turn("a", "", "a"), ...turn("b", "a", "a b")]);
  });

  test("pairs calls in order where the hooks give no ids", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("prompt");
    agent.row("user", "Ask");
    for (const name of ["a", "b"]) {
      await agent.report("before", { call: { name: "Write" } });
      write(dir, { [`${name}.txt`]: name });
      await agent.report("after", { call: { name: "Write" } });
      agent.row("assistant", [{ type: "tool_use", id: name, name: "Write", input: {} }]);
      agent.row("user", [{ type: "tool_result", tool_use_id: name, content: "Wrote" }]);
    }
    agent.flush();
    await agent.report("end");
    expect(await told(session)).toEqual(["Ask: ", "Write({}): ", "Wrote: a", "Write({}): a", "Wrote: a b"]);
  });

  test("gives a tool that was interrupted, and so never reported its end, its own files", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "call", name: "Bash" } });
    write(dir, { "half.txt": "" });
    agent.row("assistant", [{ type: "tool_use", id: "call", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Interrupted", is_error: true }]);
    agent.flush();
    expect(await told(session)).toEqual(["Bash({}): ", "Interrupted: half"]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("does not give a command that yielded the files of the next", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "slow", name: "Bash" } });
    await agent.report("before", { call: { id: "next", name: "Bash" } });
    write(dir, { "next.txt": "" });
    agent.row("assistant", [{ type: "tool_use", id: "slow", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "slow", content: "Still running" }]);
    agent.flush();
    expect(await told(session)).toEqual(["Bash({}): ", "Still running: "]);
  });

  test("credits a command that yielded with what it writes until the turn ends", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "slow", name: "Bash" } });
    agent.row("assistant", [{ type: "tool_use", id: "slow", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "slow", content: "Still running" }]);
    agent.flush();
    expect(await told(session)).toHaveLength(2);
    write(dir, { "later.txt": "" });
    await agent.report("end");
    expect((await session.log({ limit: 1 })).ops).toMatchObject([{ kind: "file.patched", author: "claude-code" }]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("exports the agent's own rows, byte for byte", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    expect(await exported(session)).toBe(readFileSync(agent.transcript, "utf8"));
  });
});

describe("the next prompt", () => {
  test("is told once what a rewind took back", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: await opOf(session, "assistant", "Done a") });
    const { notice } = await agent.turn("c");
    expect(notice).toMatch(/"b.txt" no longer exists.*taken back.*Ask b.*Start b.*Wrote b.*Done b/s);
    expect(notice).not.toMatch(/a\.txt|Ask a|Done a/);
    expect((await agent.turn("d")).notice).toBeNull();
    expect((await told(session)).slice(0, 8)).toEqual([...turn("a", "", "a"), ...turn("c", "a", "a c")]);
  });

  test("is told of a rewind of only its own work, and of nobody else's", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await session.patch({ files: { "theirs.txt": { text: "" } }, author: "other" });
    await agent.turn("b");
    const request = { to: await opOf(session, "user", "Ask a"), before: true, others: "keep" } as const;
    const { changed } = await session.rewind({ ...request, only: "files", author: "claude-code" });
    expect(changed.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
    expect((await session.context()).messages).toHaveLength(8);
    const { notice } = await agent.turn("c");
    expect(notice).toMatch(/"a.txt" no longer exists.*"b.txt" no longer exists/s);
    expect(notice).not.toMatch(/theirs|taken back/);
  });

  test("is told nothing of a rewind that was undone, a compaction, or edits by hand", async () => {
    const { agent, session, dir } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: "HEAD~4" });
    await session.undo();
    await session.compact({ range: "HEAD~4..HEAD", summary: "Made b" });
    write(dir, { "h.txt": "by hand" });
    expect((await agent.turn("c")).notice).toBeNull();
  });

  test("is told of files that another session's rewind took away", async () => {
    const { agent, client, dir } = await begin();
    const other = await client.init({ dir });
    await agent.turn("a");
    await client.session(other.session).rewind({ to: other.head, others: "exact" });
    expect((await agent.turn("b")).notice).toMatch(/"a.txt" no longer exists/);
  });

  test("is told what others have said, and of a switch of branch", async () => {
    const { agent, session } = await begin();
    await session.branch({ name: "other" });
    await agent.turn("a");
    await session.append({ role: "assistant", content: "I fixed the build", author: "reviewer" });
    expect((await agent.turn("b")).notice).toMatch(/reviewer, as assistant: "I fixed the build"/);
    await session.switch({ to: "other" });
    expect((await agent.turn("c")).notice).toMatch(/"a.txt" no longer exists.*"b.txt" no longer exists.*Ask a.*Ask b/s);
  });

  test("is told of a file that it once deleted itself, on a branch that it is switched back to", async () => {
    const { agent, session, dir } = await begin();
    await agent.turn("a");
    await session.branch({ name: "other" });
    await agent.turn("b", () => rmSync(join(dir, "a.txt"), { force: true }));
    await session.switch({ to: "other" });
    expect((await agent.turn("c")).notice).toMatch(/"a.txt" exists now/);
    await session.switch({ to: "main" });
    expect((await agent.turn("d")).notice).toMatch(/"a.txt" no longer exists/);
  });

  test("after a rewind exports a valid chain, without what was taken back", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: "HEAD~4" });
    await agent.turn("c");
    const rows = (await exported(session))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(rows.map(({ parentUuid }) => parentUuid)).toEqual([null, ...rows.slice(0, -1).map(({ uuid }) => uuid)]);
    expect(JSON.stringify(rows).match(/Ask \w/g)).toEqual(["Ask a", "Ask c"]);
  });
});

describe("the agent's own moves", () => {
  test("a fork in its transcript takes back its messages, and leaves the files", async () => {
    const { agent, session } = await begin();
    const { last } = await agent.turn("a");
    await agent.turn("b");
    agent.leaf = last;
    await agent.turn("c");
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("c", "a b", "a b c")]);
    expect((await agent.turn("d")).notice).toBeNull();
  });

  test("a fork or a compaction leaves what others have said", async () => {
    const { agent, session } = await begin();
    const { last } = await agent.turn("a");
    await agent.turn("b");
    await session.append({ role: "user", content: "Theirs", author: "other" });
    agent.leaf = last;
    await agent.turn("c");
    expect((await told(session)).join()).toMatch(/Done a.*Theirs.*Ask c/);
    expect((await told(session)).join()).not.toContain("Ask b");
    agent.row("user", "The summary", { isCompactSummary: true });
    await agent.turn("d");
    expect((await told(session)).slice(0, 3).join()).toMatch(/^The summary.*Theirs.*Ask d/);
  });

  test("a subagent gets a branch, with its own pins", async () => {
    const { agent, client, dir, id, session } = await begin();
    await agent.turn("a");
    await new FakeAgent(client, dir, agent.id, { subagent: "s1" }).turn("s");
    expect(await told(client.session(id, { branch: "subagent/s1" }))).toEqual(turn("s", "a", "a s"));
    await agent.turn("b");
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("b", "a s", "a b s")]);
  });

  test("a conversation that is forked gets a session of its own, with the same pins", async () => {
    const { agent, client, dir, id } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await client.session(id).status();
    const fork = new FakeAgent(client, dir, `${agent.id}-fork`);
    appendFileSync(fork.transcript, readFileSync(agent.transcript));
    const { session } = await fork.report("start", { forkOf: agent.id });
    expect(session).not.toBe(id);
    expect(await told(client.session(session))).toEqual([...turn("a", "", "a"), ...turn("b", "a", "a b")]);
  });
});

describe("what went unrecorded", () => {
  test("messages from before the first report are late, and a rewind to one leaves the files", async () => {
    const { client, dir } = await shared.start({ "old.txt": "" });
    const agent = new FakeAgent(client, dir, "older");
    agent.row("user", "Long ago");
    agent.row("assistant", "Indeed");
    await agent.turn("a");
    const session = client.session("current", { cwd: dir });
    expect(await told(session)).toEqual(["Long ago: late", "Indeed: late", ...turn("a", "old", "a old")]);
    expect(await session.rewind({ to: "HEAD~4" })).toMatchObject({
      changed: [],
      warnings: [expect.stringMatching(/late/)],
    });
  });

  test("they are late too where the agent names its transcript only at its first prompt", async () => {
    const { client, dir } = await shared.start();
    const agent = new FakeAgent(client, dir, "reopened");
    const { session } = await agent.report("start", { transcript: undefined });
    agent.row("user", "Long ago");
    agent.row("assistant", "Indeed");
    await agent.turn("a");
    expect(await told(client.session(session))).toEqual(["Long ago: late", "Indeed: late", ...turn("a", "", "a")]);
  });

  test("a turn whose rows come only after its marks were given up is late", async () => {
    const { agent, dir, session } = await begin();
    const call = { id: "call", name: "Write" };
    await agent.report("prompt");
    await agent.report("before", { call });
    write(dir, { "a.txt": "" });
    await agent.report("after", { call });
    await agent.report("end");
    await session.status();
    agent.row("user", "Ask");
    agent.row("assistant", [{ type: "tool_use", ...call, input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Wrote" }]);
    await agent.turn("b");
    expect(await told(session)).toEqual(["Ask: late", "Write({}): late", "Wrote: late", ...turn("b", "a", "a b")]);
  });

  test("a prompt that was missed is late, however often the session is read before its row comes", async () => {
    const { agent, dir, session } = await begin();
    await agent.turn("a");
    write(dir, { "h.txt": "by hand" });
    miss(shared, agent, "prompt");
    await session.status();
    agent.row("user", "Unheard");
    agent.flush();
    expect((await told(session)).at(-1)).toBe("Unheard: late");
  });

  test("a subagent's messages from a gap are late, though its parent reports first", async () => {
    const { agent, client, dir, id } = await begin();
    const sub = new FakeAgent(client, dir, agent.id, { subagent: "s1" });
    await sub.report("prompt");
    miss(shared, agent, "after");
    await agent.report("rows");
    sub.row("assistant", [{ type: "tool_use", id: "call", name: "Write", input: {} }]);
    sub.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Wrote" }]);
    sub.flush();
    await sub.report("end");
    expect(await told(client.session(id, { branch: "subagent/s1" }))).toEqual(["Write({}): late", "Wrote: late"]);
  });

  test("the turn of an agent that crashed long ago is over, and its last reply and files are recorded", async () => {
    const home = new TestHome();
    const { agent, dir, id } = await begin(home);
    await agent.report("prompt");
    agent.row("user", "Ask");
    agent.row("assistant", "Last words");
    agent.flush();
    await home.stop();
    const database = new DatabaseSync(join(home.home, "store.db"));
    database.exec("UPDATE recordings SET active = active - 86400000");
    database.close();
    const client = await home.connect();
    expect((await client.recordings({ cwd: dir })).recordings).toMatchObject([{ running: false }]);
    expect(await told(client.session(id))).toEqual(["Ask: ", "Last words: "]);
  });

  test("a gap is marked, also if its agent never reports again", async () => {
    const home = new TestHome();
    const { agent, id } = await begin(home);
    await agent.turn("a");
    await home.stop();
    agent.row("user", "Unheard");
    agent.row("assistant", "Unseen");
    agent.flush();
    miss(home, agent, "end");
    const session = (await home.connect()).session(id);
    await expect.poll(() => told(session)).toEqual([...turn("a", "", "a"), "Unheard: late", "Unseen: late"]);
    expect((await session.log()).ops).toContainEqual(
      expect.objectContaining({ kind: "recording.missed", preview: "No daemon." }),
    );
  });
});

describe("where a conversation is recorded", () => {
  test("each has its own session, unless one is named or the folder is shared", async () => {
    const { client, dir, id } = await begin();
    const start = (name: string, more = {}) => new FakeAgent(client, dir, name, more).report("start");
    expect((await start("second")).session).not.toBe(id);
    expect(await start("named", { session: id })).toMatchObject({
      session: id,
      author: expect.stringMatching(/^claude-code-/),
    });
    await client.session(id).share();
    expect((await start("third")).session).toBe(id);
    await expect(start("second").then(({ session }) => session)).resolves.toBe(id);
  });

  test("a private conversation never gets into a shared session", async () => {
    const { agent, client, dir } = await begin();
    await agent.turn("a");
    await client.session((await client.init({ dir })).session).share();
    await expect(agent.turn("b")).rejects.toMatchObject({ code: "FOLDER_SHARED" });
  });

  test("what was said before it came to a shared folder stays out of that session", async () => {
    const { agent, client, dir } = await begin();
    await agent.turn("private");
    rmSync(join(dir, "private.txt"));
    const session = client.session((await client.init({ dir })).session);
    await session.share();
    const [fork, unheard] = [new FakeAgent(client, dir, `${agent.id}-fork`), new FakeAgent(client, dir, "unheard")];
    appendFileSync(fork.transcript, readFileSync(agent.transcript));
    await fork.report("start", { forkOf: agent.id });
    unheard.row("user", "A private question");
    unheard.row("assistant", "A private answer");
    unheard.flush();
    appendFileSync(
      unheard.transcript,
      `${JSON.stringify({ type: "last-prompt", lastPrompt: "A private question" })}\n`,
    );
    await unheard.report("start", { transcript: undefined });
    await unheard.turn("a");

    const missed = new FakeAgent(client, dir, "missed");
    miss(shared, missed, "start", Date.parse("2020-01-02"));
    missed.row("assistant", "Still private", { timestamp: "2020-01-01T00:00:00Z" });
    missed.row("user", "Said here", { timestamp: "2020-01-03T00:00:00Z" });
    missed.flush();
    await missed.report("start");
    expect(await told(session)).toEqual([...turn("a", "", "a"), "Said here: late"]);
    const ops = await Promise.all((await session.log()).ops.map(({ id }) => session.show(id)));
    expect(JSON.stringify([ops, await exported(session)])).not.toContain("private");
  });

  test("nowhere outside a checkout, and still in its own when its shell wanders off", async () => {
    const { agent, client, id } = await begin();
    const elsewhere = shared.folder();
    await expect(new FakeAgent(client, elsewhere, "lost").report("start")).rejects.toMatchObject({
      code: "NO_CHECKOUT",
    });
    expect((await agent.report("prompt", { cwd: elsewhere })).session).toBe(id);
  });

  test("an agent's settings are never captured", async () => {
    const settings = [".claude/settings.local.json", "app/.gemini/settings.json", ".opencode/plugins/respool.js"];
    const { session } = await shared.start(
      Object.fromEntries([...settings, ".claude/settings.json"].map((path) => [path, "{}"])),
    );
    expect(await pathsAt(session, "HEAD")).toEqual([".claude/settings.json"]);
  });
});

async function exported(session: SessionClient) {
  const pieces = [];
  for await (const piece of await session.export({ format: "claude-code" })) pieces.push(piece);
  return Buffer.concat(pieces).toString();
}
