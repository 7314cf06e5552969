import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { write } from "../../support/files.ts";
import { configureOpenCode, openCodeDriver as driver, runOpenCode } from "../drivers/opencode.ts";
import { filesAt, opOf, pathsAt, playTwoTurns, recordRewindResume, type Stage, stage, withoutBrief } from "../story.ts";
import { outlastsAStall } from "./stall.ts";

beforeAll(() => console.log(`OpenCode ${driver.install()}`));

const SOON = { timeout: 30_000 };
const said = async ({ session }: Stage) => JSON.stringify((await session.context()).messages);
const roles = async ({ session }: Stage) => (await session.context()).messages.map(({ role }) => role);
const envOf = async ({ home, dir, model }: Stage) => (await driver.prepare(home, dir, model)).env;

/** One session of an OpenCode server of the test's own, for what only its interface can do. */
async function served(staged: Stage) {
  const env = await envOf(staged);
  const server = spawn("opencode", ["serve", "--hostname", "127.0.0.1", "--port", "0"], { cwd: staged.dir, env });
  const closed = once(server, "exit");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await closed;
  });
  let url: string | undefined;
  for await (const line of createInterface(server.stdout)) {
    url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) break;
  }
  const request = async (path: string, body: object) => {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${url}/session${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as { id: string; info: { parentID: string } };
  };
  const { id } = await request("", {});
  const post = (action: string, body = {}) => request(`/${id}/${action}`, body);
  return { post, say: (text: string) => post("message", { parts: [{ type: "text", text }] }) };
}

describe("OpenCode", () => {
  test("is recorded, rewound and resumed", () => recordRewindResume(driver));

  test("has parallel calls recorded once, though installed twice, and the notice is nobody's words", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    await respool("install", "opencode", "--global");
    const calls = [
      driver.shell("sleep 0.3; echo a > a.txt"),
      driver.shell("echo b > b.txt; exit 1"),
      { name: "read", input: { filePath: join(dir, "keep.txt") } },
      { name: "edit", input: { filePath: join(dir, "missing.txt"), oldString: "a", newString: "b" } },
    ];
    model.say({ text: "All at once.", calls }, { calls: [driver.write(dir, "c.txt", "c")] }, { text: "Done." });
    await prompt("Prompt one");
    expect(await roles(staged)).toEqual(["user", "assistant", "tool", "assistant", "tool", "assistant"]);
    expect(await filesAt(staged, "assistant", "All at once.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "missing.txt")).toEqual(["a.txt", "b.txt", "keep.txt"]);
    expect(model.heard()).not.toContain("[Respool]");

    await respool("rewind", await opOf(session, "tool", "missing.txt"));
    await prompt("Prompt two", "latest");
    expect(model.heard().match(/c\.txt\S* no longer exists/g)).toHaveLength(1);
    expect((await session.context()).messages.at(-2)?.content).toEqual([{ type: "text", text: "Prompt two" }]);
  });

  test("is told of a rewind in the middle of a turn, with its next result", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, async () => {
      await expect.poll(() => roles(staged), SOON).toContain("tool");
      await respool("rewind", await opOf(session, "user", "Prompt one"), "--only", "files");
      return { calls: [driver.write(dir, "b.txt", "b")] };
    });
    await prompt("Prompt one");
    expect(model.heard()).toMatch(/a\.txt\S* no longer exists/);
    expect(await said(staged)).not.toContain("[Respool]");
    expect(await pathsAt(session, "HEAD")).toEqual(["b.txt", "keep.txt"]);
  });

  test("has what an MCP tool writes before it fails credited to it, with its result", async () => {
    const staged = await stage(driver);
    const { home, model, prompt, session } = staged;
    write(home.root, {
      "server.cjs": `require("readline").createInterface(process.stdin).on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        if (method === "tools/call") require("fs").writeFileSync("mcp.txt", "");
        const answer = {
          initialize: { result: { ...params, capabilities: { tools: {} }, serverInfo: { name: "own", version: "1" } } },
          "tools/list": { result: { tools: [{ name: "touch", inputSchema: { type: "object" } }] } },
        }[method] ?? { error: { code: 1, message: "It broke" } };
        if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
      });`,
    });
    const command = [process.execPath, join(home.root, "server.cjs")];
    configureOpenCode(home, { mcp: { own: { type: "local", command } } });
    model.say({ text: "Calling.", calls: [{ name: "own_touch", input: {} }] });
    await prompt("Prompt one");
    expect(await filesAt(staged, "assistant", "Calling.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "It broke")).toEqual(["keep.txt", "mcp.txt"]);
    expect((await session.log()).ops.filter(({ kind }) => kind === "file.patched")).toMatchObject([
      { author: "opencode" },
    ]);
  });

  test("has a subagent's conversation on a branch, and its edits in the call that ran it", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session } = staged;
    const input = { subagent_type: "general", description: "Sub", prompt: "Sub" };
    model.say(
      { text: "Handing over.", calls: [{ name: "task", input }] },
      { text: "Inner write.", calls: [driver.write(dir, "sub.txt", "sub")] },
      { text: "Inner result" },
      { text: "Done." },
    );
    await prompt("Prompt one");
    expect(await roles(staged)).toEqual(["user", "assistant", "tool", "assistant"]);
    expect(await filesAt(staged, "assistant", "Handing over.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "Inner result")).toEqual(["keep.txt", "sub.txt"]);

    const { ops } = await session.log({ all: true });
    const inner = ops.filter(({ branch, kind }) => branch !== "main" && kind === "message.appended").toReversed();
    const files = await Promise.all(inner.map(({ id }) => pathsAt(session, id)));
    expect(files.map((paths) => paths.includes("sub.txt"))).toEqual([false, false, true, true]);
    expect(ops.filter(({ late }) => late)).toEqual([]);
  });

  test("has its compaction recorded as a summary, and goes on from that when resumed", async () => {
    const staged = await stage(driver);
    const { home, model, prompt, session, respool } = staged;
    configureOpenCode(home, { compaction: { tail_turns: 1 } });
    const { post, say } = await served(staged);
    await say("Prompt one");
    await say("Prompt two");
    await post("summarize", { providerID: "anthropic", modelID: "m1" });
    await say("Prompt three");
    const words = (text: string) => text.match(/An aside|Prompt \w+/g);
    expect(words(model.heard())).toEqual(["An aside", "Prompt two", "Prompt three"]);
    await expect.poll(() => roles(staged), SOON).toEqual(["user", "user", "assistant", "user", "assistant"]);
    expect(words(await said(staged))).toEqual(words(model.heard()));
    expect((await session.log()).ops.filter(({ kind }) => kind === "context.compacted")).toHaveLength(1);

    await prompt("Prompt four", (await respool("resume", "--agent", "opencode")).command);
    expect(words(withoutBrief(model.heard()))).toEqual(["An aside", "Prompt two", "Prompt three", "Prompt four"]);
    expect(words(await said(staged))).toEqual(words(withoutBrief(model.heard())));
  });

  test("has an aborted turn, a `!` command and its own revert recorded", async () => {
    const staged = await stage(driver);
    const { model, session, read } = staged;
    const { post, say } = await served(staged);
    model.say({ text: "Waiting.", calls: [driver.shell("echo a > a.txt; exec sleep 60")] });
    const aborted = say("Prompt one");
    await expect.poll(() => read("a.txt"), SOON).toBe("a\n");
    await post("abort");
    await aborted;
    await expect.poll(() => roles(staged), SOON).toEqual(["user", "assistant", "tool"]);
    expect(await filesAt(staged, "assistant", "Waiting.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "")).toEqual(["a.txt", "keep.txt"]);

    await post("shell", { agent: "build", command: "touch b.txt; echo Typed" });
    await expect.poll(() => roles(staged), SOON).toHaveLength(6);
    expect(await filesAt(staged, "assistant", "touch b.txt")).toEqual(["a.txt", "keep.txt"]);
    expect(await filesAt(staged, "tool", "Typed")).toEqual(["a.txt", "b.txt", "keep.txt"]);

    await post("revert", { messageID: (await say("Prompt two")).info.parentID });
    model.say({ text: "Done." });
    await say("Prompt three");
    await expect.poll(() => said(staged), SOON).toContain("Done.");
    expect((await said(staged)).match(/Prompt \w+/g)).toEqual(["Prompt one", "Prompt three"]);
    expect(model.heard()).not.toMatch(/Prompt two|\[Respool\]/);
    expect((await session.log({ all: true })).ops.filter(({ late }) => late)).toEqual([]);
  });

  test("has a fork recorded as a session of its own, whose copied messages keep their files", async () => {
    const staged = await stage(driver);
    await playTwoTurns(driver, staged);
    const original = (await staged.session.status()).session;
    await staged.prompt("Prompt three", ["opencode", "--continue", "--fork"]);
    expect((await staged.session.status()).session).not.toBe(original);
    expect(await filesAt(staged, "assistant", "Turn one is done.")).toEqual(["first.txt", "keep.txt"]);
    expect(await filesAt(staged, "user", "Prompt three")).toEqual(["first.txt", "hand.txt", "second.txt"]);
    expect(staged.model.heard()).not.toContain("[Respool]");
  });

  test("goes ahead while the daemon is stalled, warns, and the gap is in the log", () => outlastsAStall(driver));

  test("starts a daemon that has died in the middle of a turn, and records nothing twice", async () => {
    const staged = await stage(driver);
    const { home, dir, model, prompt } = staged;
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, async () => {
      await expect.poll(() => roles(staged), SOON).toContain("tool");
      await home.kill();
      return { text: "Second.", calls: [driver.write(dir, "b.txt", "b")] };
    });
    const { output } = await prompt("Prompt one");
    expect(output).not.toContain("Respool");
    const again = { ...staged, session: (await home.connect()).session("current", { cwd: dir }) };
    expect(await roles(again)).toEqual(["user", "assistant", "tool", "assistant", "tool", "assistant"]);
    expect(await filesAt(again, "assistant", "Second.")).toEqual(["a.txt", "keep.txt"]);
  });

  test("resumes, with the user's model, another agent's session that ends inside a call", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    const call = (id: string) => ({ type: "tool-call" as const, id, name: "Shell", input: { command: `run ${id}` } });
    await session.append({ role: "user", content: "It is broken" });
    await session.append({ role: "assistant", content: [call("toolu_a")] });
    await session.append({ role: "tool", content: [{ type: "tool-result", id: "toolu_a", content: "First output" }] });
    await session.append({ role: "assistant", content: [call("toolu_b")] });
    const before = (await session.context()).messages.map(({ op }) => op);

    const { command } = await respool("resume", "--agent", "opencode");
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, { text: "Done." });
    await prompt("Go on", command);
    expect(model.heard()).toMatch(/is broken.*Shell.*First output.*run toolu_b.*tool_result.*Go on/);
    expect(model.heard().match(/"tool_use"/g)).toHaveLength(3);
    expect(model.heard().match(/"tool_result"/g)).toHaveLength(3);
    expect(withoutBrief(model.heard())).not.toContain("[Respool]");
    expect((await session.context()).messages.slice(0, 4).map(({ op }) => op)).toEqual(before);
    const words = ["is broken", "First output", "Go on", "Done."];
    expect((await said(staged)).match(/is broken|First output|Go on|Done\./g)).toEqual(words);
  });

  test("resumes a session with no messages", async () => {
    const staged = await stage(driver);
    const { session: id, command } = await staged.respool("resume", "--agent", "opencode");
    await staged.prompt("Prompt one", command);
    expect((await staged.session.status()).session).toBe(id);
    expect(await roles(staged)).toEqual(["user", "assistant"]);
  });

  test("is not recorded after uninstall, and imports an export beside the original", async () => {
    const staged = await stage(driver);
    const { home, dir, model, prompt, session, respool, read } = staged;
    await playTwoTurns(driver, staged);
    const file = join(home.root, "export.json");
    await respool("export", "--format", "opencode", "-o", file);
    await respool("uninstall", "opencode");
    expect(read(".opencode/plugins/respool.js")).toBeNull();
    const { head } = await session.status();
    const { stdout } = await runOpenCode(["import", file], dir, await envOf(staged));
    await prompt("Prompt three", ["opencode", "--session", /ses_\w+/.exec(stdout)?.[0] ?? stdout]);
    expect(model.heard()).toMatch(/Prompt one.*tool_result.*Turn two is done.*Prompt three/);
    expect((await session.status()).head).toBe(head);
  });
});
