import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { ClientOptions } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FakeAgent } from "../agents/fake-agent.ts";
import { opOf } from "../agents/story.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { connectMcp, type Mcp } from "./connect.ts";

// Servers are slow to start, so tests share them, and each begins a new session in its server's folder.
const home = new TestHome(undefined, afterAll);

function server(name: string, options?: ClientOptions) {
  const served = { dir: home.folder() } as Mcp & { dir: string };
  beforeAll(async () => void Object.assign(served, await connectMcp(home, served.dir, name, [], options)));
  afterAll(() => served.client.close());
  return served;
}

function empty(dir: string) {
  write(dir, Object.fromEntries(readdirSync(dir).map((name) => [name, null])));
}

describe("a client that is not recorded", () => {
  // This protocol has no `initialize`, and gives the client's name with each request.
  const mcp = server("some-editor", { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const { dir } = mcp;

  async function begin(files = {}, ...said: string[]) {
    empty(dir);
    write(dir, files);
    const { session, id } = await home.start({}, dir);
    const ops: string[] = [];
    for (const content of said) ops.push((await session.append({ role: "user", content, author: "ada" })).op);
    return { session, id, ops };
  }

  test("lists the tools of the manual, each with its inputs and its effect", async () => {
    const manual = readFileSync(new URL("../../docs/agents/mcp.md", import.meta.url), "utf8");
    const rows = [...manual.matchAll(/^\| `(\w+)` +\| (.*?) *\| (reads|adds|replaces) /gm)];
    const { tools } = await mcp.client.listTools();
    const listed = tools.map(({ name, inputSchema, annotations }) => [
      name,
      Object.keys(inputSchema.properties ?? {})
        .map((field) => `\`${field}\``)
        .join(", "),
      annotations?.readOnlyHint ? "reads" : annotations?.destructiveHint ? "replaces" : "adds",
    ]);
    expect(listed).toEqual(rows.map((row) => row.slice(1)));
    for (const { inputSchema } of tools) expect(inputSchema.additionalProperties).toBe(false);
  });

  test("starts the daemon, and outside a checkout says how to start one", async () => {
    expect(home.daemons()).toEqual([]);
    expect(await mcp.refusal("checkpoint")).toMatchObject({
      code: "NO_CHECKOUT",
      hint: expect.stringContaining("`respool init`"),
    });
    expect(home.daemons()).toHaveLength(1);
  });

  test("blames, briefs, filters the log, reverts, and rewinds only its own work", async () => {
    const { session } = await begin({ f: "1\n2\n3\n" }, "Shout");
    await session.patch({ files: { f: { text: "A\n2\n3\n" } }, author: "ada" });
    write(dir, { f: "A\n2\nC\n" });
    await mcp.call("checkpoint");
    expect((await mcp.call("blame", { path: "f" })).said).toMatch(/by ada for \w+ "Shout"\n {2}1: A\n/);
    expect((await mcp.call("brief")).said).toContain('Done by others:\n- ada changed "f"');
    expect((await mcp.call("log", { by: "ada", path: "f" })).ops).toMatchObject([{ kind: "file.patched" }]);
    await mcp.call("rewind", { ref: "HEAD~0", keepOthers: true });
    expect(readFileSync(join(dir, "f"), "utf8")).toBe("A\n2\n3\n");
    expect((await mcp.refusal("revert")).code).toBe("BAD_REQUEST");
    await mcp.call("revert", { by: "ada" });
    expect(readFileSync(join(dir, "f"), "utf8")).toBe("1\n2\n3\n");
  });

  test("checkpoints, reads, rewinds, undoes and redoes, under its own name", async () => {
    const { session, id } = await begin({ "a.txt": "one\n" });
    const good = await mcp.call("checkpoint", { label: "good" });
    write(dir, { "a.txt": "two\n" });
    expect(await mcp.call("status")).toMatchObject({ session: id, changed: [{ path: "a.txt" }] });
    expect((await mcp.call("diff", { from: "good" })).said).toContain("-one\n+two\n");
    const { op: asked } = await session.append({ role: "user", content: "Break it" });

    const { ops, said } = await mcp.call("log");
    expect(ops[2]).toMatchObject({ id: good.op, author: "some-editor" });
    expect(said).toContain(`${good.op.slice(0, 8)} snapshot.taken by some-editor "good"`);
    expect((await mcp.call("show", { ref: ops[1].id })).text).toContain("+two");

    const dry = await mcp.call("rewind", { ref: "good", dryRun: true });
    expect(dry).toMatchObject({ op: null, changed: [{ path: "a.txt" }], notes: [expect.stringContaining("dry run")] });
    expect(read(dir, "a.txt")).toBe("two\n");
    expect((await mcp.call("rewind", { ref: "good" })).said).toContain("`respool resume");
    expect(read(dir, "a.txt")).toBe("one\n");
    await mcp.call("undo");
    expect(read(dir, "a.txt")).toBe("two\n");
    await mcp.call("redo");
    expect(read(dir, "a.txt")).toBe("one\n");

    expect((await mcp.call("rewind", { ref: asked, only: "files" })).said).not.toContain("resume");
    expect([read(dir, "a.txt"), (await mcp.call("context")).messages]).toEqual(["two\n", []]);
    expect((await mcp.call("rewind", { ref: asked, before: true, dryRun: true })).to).not.toBe(asked);
  });

  test("branches, merges and resolves", async () => {
    await begin({ "a.txt": "base\n" });
    await mcp.call("branch", { name: "theirs" });
    write(dir, { "a.txt": "ours\n" });
    await mcp.call("switch", { name: "theirs" });
    expect(read(dir, "a.txt")).toBe("base\n");
    write(dir, { "a.txt": "theirs\n" });
    await mcp.call("switch", { name: "both", create: true, ref: "main" });
    expect((await mcp.call("branch")).said).toMatch(/^both at .*\(current\)$/m);
    expect((await mcp.call("review", { branch: "theirs" })).said).toMatch(/Conflicts.*a\.txt.*-base\n\+theirs/s);
    expect((await mcp.call("merge", { branch: "theirs" })).said).toMatch(/a\.txt \(side 1.*, side 2/);
    expect(read(dir, "a.txt")).toContain("<<<<<<<");
    expect((await mcp.call("resolve", { path: "a.txt", take: 2 })).conflicts).toEqual([]);
    expect(read(dir, "a.txt")).toBe("theirs\n");
  });

  test("compacts, drops, pins and runs a task", async () => {
    const { ops } = await begin({}, "one", "two", "three", "four");
    const pins = async () => (await mcp.call("context", { stats: true })).said.match(/pinned.*/g);
    await mcp.call("pin", { ref: ops[0] });
    expect(await pins()).toEqual(['pinned "one"']);
    await mcp.call("unpin", { ref: ops[0] });
    expect(await pins()).toBeNull();

    const range = `${ops[0]}..${ops[2]}`;
    expect((await mcp.call("compact", { range, dryRun: true })).notes).toBeUndefined();
    expect((await mcp.call("compact", { range, summary: "The middle" })).notes).toEqual([
      expect.stringContaining("you still see"),
    ]);
    await mcp.call("drop", { range: ops[3] });
    await mcp.call("task", { action: "start", name: "audit", prompt: "Look" });
    await mcp.call("task", { action: "finish", name: "audit", result: "All well" });
    expect((await mcp.call("task", { action: "list" })).tasks).toMatchObject([{ state: "done", delivered: true }]);
    const { said } = await mcp.call("context");
    expect(said).toMatch(/\none\n.*The middle\n.*All well/s);
    expect(said).not.toMatch(/two|three|four/);
  });

  test("adds, lists and removes a worktree, but cannot delete its ignored files", async () => {
    await begin({ "a.txt": "one\n" });
    expect(await mcp.call("worktree", { action: "add", name: "side" })).toMatchObject({ dir: `${dir}-side` });
    expect((await mcp.call("worktree", { action: "list" })).worktrees).toMatchObject([{ branch: "agent/side" }]);
    write(`${dir}-side`, { "node_modules/x": "" });
    expect((await mcp.refusal("worktree", { action: "remove", name: "side" })).code).toBe("UNCAPTURED_FILES");
    write(`${dir}-side`, { node_modules: null });
    expect(await mcp.call("worktree", { action: "remove", name: "side" })).toMatchObject({ left: false });
  });

  test("gives long output in pages that add up to the whole", async () => {
    const long = Array.from({ length: 14 }, (_, index) => `${index} ${"🙂".repeat(index === 0 ? 10_000 : 900)}`);
    const { session, ops } = await begin({}, ...long);
    const pages = async (tool: string, input: object, field: string, by = "offset") => {
      const all = [];
      for (let next: unknown; next !== null; ) {
        const { said, ...page } = await mcp.call(tool, { ...input, [by]: next });
        expect(Math.max(said.length, JSON.stringify(page).length)).toBeLessThan(24_000);
        all.push(page[field]);
        next = page.next;
      }
      expect(all.length).toBeGreaterThan(1);
      return all;
    };
    expect((await pages("show", { ref: ops[0] }, "text")).join("")).toBe(long[0]);
    expect(
      (await pages("context", {}, "messages"))
        .reverse()
        .flat()
        .map(({ op }) => op),
    ).toEqual(ops);
    expect(
      (await pages("context", { stats: true, last: 7 }, "messages"))
        .reverse()
        .flat()
        .map(({ op }) => op),
    ).toEqual(ops);
    expect((await pages("log", { limit: 10 }, "ops", "cursor")).flat()).toEqual((await session.log()).ops);

    write(dir, Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`f${index}`, "a line\n".repeat(40)])));
    expect((await pages("status", {}, "changed")).flat()).toHaveLength(60);
    expect(await mcp.call("checkpoint")).toMatchObject({ changed: { length: 50 }, omitted: { changed: 10 } });
    expect((await pages("diff", { from: ops[0] }, "diff")).join("")).toBe((await session.diff({ from: ops[0] })).diff);
    expect((await pages("diff", { from: ops[0], stat: true }, "files")).flat()).toHaveLength(60);
  });

  test.each([
    ["rewind", {}, "BAD_REQUEST", "ref: "],
    ["checkpoint", { session: "other" }, "BAD_REQUEST", '"session"'],
    ["status", { checkout: "/" }, "BAD_REQUEST", '"checkout"'],
    ["resolve", { path: "../a.txt" }, "BAD_REQUEST", "stay inside"],
    ["resolve", { path: "/a.txt" }, "BAD_REQUEST", "stay inside"],
    ["log", { limit: 51 }, "BAD_REQUEST", "limit: "],
    ["compact", {}, "BAD_REQUEST", "either"],
    ["task", { action: "finish" }, "BAD_REQUEST", "`name`"],
    ["task", { action: "start", result: "x" }, "BAD_REQUEST", "takes no `result`"],
    ["show", { ref: "nowhere" }, "UNKNOWN_REF", "the `log` tool with `all`"],
    ["show", { ref: ".." }, "BAD_REQUEST", "names nothing"],
    ["switch", { name: "nowhere" }, "UNKNOWN_BRANCH", "The `branch` tool"],
    ["task", { action: "finish", name: "none" }, "UNKNOWN_TASK", "The `task` tool with `list`"],
  ])("refuses %s of %j", async (tool, input, code, words) => {
    await begin();
    const error = await mcp.refusal(tool, input);
    expect([error.code, `${error.message} ${error.hint}`]).toEqual([code, expect.stringContaining(words)]);
  });

  test("does not write while agents of several sessions are in tools", async () => {
    for (const { session } of [await begin(), await begin()]) {
      const { lease } = await session.lease({ author: "an-agent" });
      onTestFinished(async () => void (await session.release(lease)));
    }
    expect((await mcp.refusal("checkpoint")).code).toBe("AMBIGUOUS_SESSION");
  });

  test("cancelling a request cancels the daemon's work", async () => {
    const summariser = createServer();
    await once(summariser.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => {
      summariser.close().closeAllConnections();
      write(home.home, { "config.json": null });
    });
    const url = `http://127.0.0.1:${(summariser.address() as AddressInfo).port}`;
    write(home.home, { "config.json": JSON.stringify({ summariser: { api: "openai", url, model: "m1" } }) });
    const { ops } = await begin({}, "one");
    const cancel = new AbortController();
    const call = mcp.client.callTool({ name: "compact", arguments: { range: ops[0] } }, { signal: cancel.signal });
    const [, response] = await once(summariser, "request");
    cancel.abort();
    await Promise.all([expect(call).rejects.toThrow(), once(response, "close")]);
    expect((await mcp.call("status")).head).toBe(ops[0]);
  });

  test("outlasts the daemon", async () => {
    const { id } = await begin();
    await home.kill();
    expect((await mcp.call("status")).session).toBe(id);
  });
});

describe("a recorded agent", () => {
  const mcp = server("claude-code");
  const { dir } = mcp;
  let count = 0;

  async function begin(more = {}) {
    const client = await home.connect();
    const agent = new FakeAgent(client, dir, `conversation-${++count}`, { init: true, ...more });
    const { session: id } = await agent.report("start");
    onTestFinished(async () => void (await agent.report("end")));
    return { agent, id, session: client.session(id) };
  }

  /** Starts a turn, and leaves the agent inside a tool. The function that it gives ends both. */
  async function enterTool(agent: FakeAgent, lags = false) {
    const call = { id: `call-${++count}`, name: "mcp__respool" };
    await agent.report("prompt", { tell: "all" });
    agent.row("user", "Use the tool");
    agent.row("assistant", [{ type: "tool_use", ...call, input: {} }]);
    if (!lags) agent.flush();
    await agent.report("before", { call });
    return async () => {
      await agent.report("after", { call });
      agent.row("user", [{ type: "tool_result", tool_use_id: call.id, content: "It worked" }]);
      agent.row("assistant", [{ type: "text", text: "Used it" }]);
      agent.flush();
      await agent.report("end");
    };
  }

  test("acts on the session whose tool is running, decided at each call", async () => {
    const [first, second, other] = [
      await begin(),
      await begin({ author: "second" }),
      await begin({ agent: "codex", transcript: undefined }),
    ];
    const leave = await enterTool(first.agent);
    await second.agent.report("prompt");
    await other.agent.report("before", { call: { name: "shell" } });
    await other.session.checkpoint();
    expect(await first.session.show((await mcp.call("checkpoint")).op)).toMatchObject({ author: "claude-code" });
    await leave();
    await enterTool(second.agent);
    expect(await second.session.show((await mcp.call("checkpoint")).op)).toMatchObject({ author: "second" });
  });

  test("never guesses between two callers when it writes, and says so when it reads", async () => {
    const [first, second] = [await begin(), await begin()];
    await enterTool(first.agent);
    await enterTool(second.agent);
    expect(await mcp.refusal("checkpoint")).toMatchObject({
      code: "AMBIGUOUS_SESSION",
      message: expect.stringContaining(first.id),
    });
    expect((await mcp.call("branch")).notes).toEqual([expect.stringContaining("may not be yours")]);

    const named = await connectMcp(home, home.root, "claude-code", ["--session", first.id, "--author", "ada"]);
    onTestFinished(() => named.client.close());
    expect(await first.session.show((await named.call("checkpoint")).op)).toMatchObject({ author: "ada" });
  });

  describe.each([false, true])("in the middle of its own call, with a transcript that lags: %s", (lags) => {
    async function twoTurns() {
      empty(dir);
      const begun = await begin();
      await begun.agent.turn("a");
      await begun.agent.turn("b");
      const ref = await opOf(begun.session, "assistant", "Done a");
      const paths = async () => [readdirSync(dir), (await begun.session.tree()).entries.map(({ path }) => path)];
      return { ...begun, ref, paths, leave: await enterTool(begun.agent, lags) };
    }

    test("rewinds, goes on from there, and can undo", async () => {
      const { agent, session, ref, paths, leave } = await twoTurns();
      expect((await mcp.call("rewind", { ref })).said).toContain("`respool resume --agent claude-code`");
      await leave();
      expect(await paths()).toEqual([["a.txt"], ["a.txt"]]);
      expect((await agent.turn("c")).notice).toContain('"b.txt" no longer exists');
      const context = JSON.stringify(await session.context({ format: "anthropic", as: "claude-code" }));
      expect(context).toMatch(/Done a.*It worked.*Used it.*Done c/);
      expect(context).not.toContain("Ask b");

      const leaveAgain = await enterTool(agent, lags);
      await mcp.call("undo");
      await leaveAgain();
      expect(await paths()).toEqual([
        ["a.txt", "b.txt", "c.txt"],
        ["a.txt", "b.txt", "c.txt"],
      ]);
    });

    test("switches, and goes on in the new branch", async () => {
      const { agent, session, ref, paths, leave } = await twoTurns();
      await mcp.call("switch", { name: "retry", create: true, ref });
      await leave();
      await agent.turn("c");
      expect(await paths()).toEqual([
        ["a.txt", "c.txt"],
        ["a.txt", "c.txt"],
      ]);
      expect(JSON.stringify(await session.context({ at: "retry" }))).toMatch(/Done a.*Used it.*Done c/);
      expect((await session.tree({ at: "main" })).entries.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
    });
  });
});

test("prints only protocol, and ends with its input", async () => {
  const child = home.spawn(["mcp"]);
  let out = "";
  child.stdout?.on("data", (chunk) => (out += chunk));
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
  child.stdin?.write(`not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  child.stdout?.once("data", () => child.stdin?.end());
  // The server shares the command's pipes, so these close only once both have ended.
  expect(await once(child, "close")).toEqual([0, null]);
  expect(JSON.parse(out)).toMatchObject({ id: 1, result: { serverInfo: { name: "respool" } } });
});
