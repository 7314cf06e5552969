import { existsSync } from "node:fs";
import { join } from "node:path";
import { readDaemonInfo } from "@respool/client/home";
import { waitFor } from "@respool/client/launch";
import { expect, test } from "vitest";
import { TestHome } from "../../support/home.ts";
import type { Driver, Prepared } from "../driver.ts";
import type { Call } from "../model/script.ts";
import { filesAt, opOf, pathsAt, playTwoTurns, recordRewindResume, type Stage, stage, withoutBrief } from "../story.ts";

/** An MCP server whose one tool makes the file that it was started with. */
const TOUCH_SERVER = `
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") require("node:fs").writeFileSync(process.argv[1], "");
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "files", version: "0" } },
    "tools/list": { tools: [{ name: "touch", description: "Makes a file.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Touched." }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "No such method." } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

export interface HookedDriver extends Driver {
  /** The command that forks the latest conversation, whose id is given. */
  fork(id: string): string[];
  /** The command that starts a conversation with this MCP server, and the call of its tool `touch`. */
  mcp(server: string[]): { command: string[]; call: Call };
  prepare(...args: Parameters<Driver["prepare"]>): Promise<Prepared & { interrupt(): void }>;
}

/** The files at each tool result. */
export async function filesAtResults({ session }: Pick<Stage, "session">) {
  const results = (await session.context()).messages.filter(({ role }) => role === "tool");
  return Promise.all(results.map(async ({ op }) => (await pathsAt(session, op)).join(" ")));
}

export async function creditsIn({ session }: Pick<Stage, "session">) {
  return (await session.log()).ops.flatMap(({ kind, author }) => (kind === "file.patched" ? [author] : [])).reverse();
}

/** The one subagent's branch. */
export async function subagentOf({ client, session }: Stage) {
  const { ops } = await session.log({ all: true });
  const branches = [...new Set(ops.map(({ branch }) => branch))].filter((branch) => branch !== "main");
  expect(branches).toEqual([expect.stringMatching(/^subagent\//)]);
  return { session: client.session((await session.status()).session, { branch: branches[0] }) };
}

/** What Claude Code and Codex must both do. The output of `watched` has all that a user would be shown. */
export function hookedAgentTests(driver: HookedDriver, watched: Driver = driver) {
  const { agent } = driver;
  const writing = ({ dir }: Stage, name: string) => ({ calls: [driver.write(dir, name, "text\n")] });

  test("records, follows a rewind, and resumes", () => recordRewindResume(driver));

  test("parallel calls are one reply, recorded once though the hooks are installed twice", async () => {
    const [home, calls] = [new TestHome(), ["a", "b", "c"].map((name) => driver.shell(`echo > ${name}`))];
    const dir = home.folder();
    await home.json(["install", agent, "--global"], { cwd: dir });
    const staged = await stage(driver, home, dir);
    const { model, prompt, respool, session } = staged;
    model.say({ text: "All at once.", calls }, { text: "Finished." });
    await prompt("Prompt one");
    expect(await filesAt(staged, "assistant", "All at once.")).toEqual([]);
    const results = await filesAtResults(staged);
    expect([results.length, results.at(-1)]).toEqual([3, "a b c"]);
    expect(new Set(await creditsIn(staged))).toEqual(new Set([agent]));
    const said = JSON.stringify((await session.context()).messages).match(/Prompt one|All at once|Finished/g);
    expect(said).toEqual(["Prompt one", "All at once", "Finished"]);

    await prompt("Prompt two", (await respool("resume", "--agent", agent)).command);
    expect(model.heard().match(/"tool_result"|"function_call_output"/g)).toHaveLength(3);
  });

  test("what an MCP server's tool writes is pinned to its result", async () => {
    const staged = await stage(driver);
    const { command, call } = driver.mcp([process.execPath, "-e", TOUCH_SERVER, join(staged.dir, "touched")]);
    staged.model.say({ calls: [call] });
    await staged.prompt("Prompt one", command);
    expect(staged.model.heard()).toContain("Touched.");
    expect(await filesAtResults(staged)).toEqual(["keep.txt touched"]);
    expect(await creditsIn(staged)).toEqual([agent]);
  });

  test("a resumed conversation starts with the very prefix that the model was sent before", async () => {
    const staged = await stage(driver);
    const { model, prompt, respool, session } = staged;
    await playTwoTurns(driver, staged);
    // Codex sends its system prompt as a first item, whose id it derives from the conversation's.
    const heard = () => model.heard().replace(/^(\[\{"type":"message",)"id":"[^"]+",/, "$1");
    const sent = () => JSON.parse(heard(), (key, value) => (key === "cache_control" ? undefined : value));
    const before = sent().slice(0, -1);
    const { command } = await respool(
      "resume",
      await opOf(session, "assistant", "Turn two is done."),
      "--agent",
      agent,
    );
    expect((await respool("doctor")).checks).toContainEqual(expect.objectContaining({ name: agent, status: "ok" }));
    await prompt("Prompt three", command);
    expect(sent().slice(0, before.length)).toEqual(before);
  });

  test("a rewind in the middle of a turn is told after the next tool, even one that fails", async () => {
    const staged = await stage(driver);
    const { model, prompt, respool, session, read } = staged;
    const rewinding = async () => {
      await respool("rewind", await opOf(session, "user", "Prompt one"));
      return { calls: [driver.shell("exit 1")] };
    };
    model.say(writing(staged, "first.txt"), { text: "Done." }, rewinding);
    await prompt("Prompt one");
    await prompt("Prompt two", "latest");
    expect(read("first.txt")).toBeNull();
    expect(model.heard()).toMatch(/first\.txt\S* no longer exists/);
  });

  test("a native fork is a session of its own, whose earlier messages keep their files", async () => {
    const staged = await stage(driver);
    const { client, model, prompt, respool, session, read } = staged;
    await playTwoTurns(driver, staged);
    const [original] = (await client.recordings()).recordings;
    model.say(writing(staged, "fork.txt"), { text: "The fork is done." });
    await prompt("Prompt three", driver.fork(original?.id ?? ""));
    expect((await session.status()).session).not.toBe(original?.session);
    expect(await filesAt(staged, "assistant", "Turn one is done.")).toEqual(["first.txt", "keep.txt"]);
    expect(await filesAt(staged, "user", "Prompt three")).toEqual(["first.txt", "hand.txt", "second.txt"]);
    expect(await filesAt(staged, "assistant", "The fork is done.")).toContain("fork.txt");

    await prompt("Prompt four", (await respool("resume", "--agent", agent)).command);
    expect(withoutBrief(model.heard()).match(/Prompt \w+/g)).toEqual([
      "Prompt one",
      "Prompt two",
      "Prompt three",
      "Prompt four",
    ]);
    await respool("rewind", await opOf(session, "assistant", "Turn one is done."));
    expect(["keep.txt", "fork.txt"].map(read)).toEqual(["keep\n", null]);
  });

  test("what an interrupted command wrote is the agent's, and the turn is over", async () => {
    let interrupt = () => {};
    const prepare: Driver["prepare"] = async (...args) => ({ interrupt } = await driver.prepare(...args));
    const staged = await stage({ ...driver, prepare });
    staged.model.say({ calls: [driver.shell("echo > half.txt; sleep 8")] });
    const running = staged.prompt("Prompt one");
    await waitFor(() => existsSync(join(staged.dir, "half.txt")) || undefined, 60_000);
    interrupt();
    await running;
    expect((await staged.client.recordings()).recordings).toMatchObject([{ running: false }]);
    await staged.prompt("Prompt two", "latest");
    expect(await filesAt(staged, "user", "Prompt two")).toEqual(["half.txt", "keep.txt"]);
    expect(await creditsIn(staged)).toEqual([agent]);
  });

  test("with a stalled daemon the tool goes ahead, the user is warned, and the gap is in the log", async () => {
    const staged = await stage(watched);
    const { home, model, prompt, session, read } = staged;
    const pid = Number(readDaemonInfo(home.home)?.pid);
    const stalling = () => {
      process.kill(pid, "SIGSTOP");
      return writing(staged, "first.txt");
    };
    model.say(stalling, { text: "Done." });
    const { output } = await prompt("Prompt one").finally(() => process.kill(pid, "SIGCONT"));
    expect(read("first.txt")).toBe("text\n");
    expect(output).toContain("Respool is not recording");
    expect(model.heard()).not.toContain("Respool is not recording");
    await prompt("Prompt two", "latest");
    expect((await session.log()).ops.map(({ kind }) => kind)).toContain("recording.missed");
    expect(await filesAt(staged, "user", "Prompt two")).toEqual(["first.txt", "keep.txt"]);
  });

  test("a daemon that dies in a turn is started again", async () => {
    const staged = await stage(driver);
    const { home, dir, model, prompt } = staged;
    model.say(() => home.kill().then(() => writing(staged, "first.txt")), { text: "Done." });
    await prompt("Prompt one");
    const session = (await home.connect()).session("current", { cwd: dir });
    expect(await filesAt({ session }, "user", "Prompt one")).toEqual(["keep.txt"]);
    expect(await filesAt({ session }, "assistant", "Done.")).toEqual(["first.txt", "keep.txt"]);
  });

  test("resumes a session made through the SDK, with foreign tools and a call left open", async () => {
    const staged = await stage(driver);
    const { model, prompt, respool, session } = staged;
    const call = (id: string) => ({ type: "tool-call" as const, id, name: "conjure", input: { what: id } });
    await session.append({ role: "system", content: "Be brief." });
    await session.append({ role: "user", content: "Prompt one" });
    await session.append({ role: "assistant", content: [{ type: "thinking", text: "Unsigned." }, call("rabbit")] });
    await session.append({ role: "tool", content: [{ type: "tool-result", id: "rabbit", content: "A hat." }] });
    await session.append({ role: "assistant", content: [call("dove")] });
    const { command, session: id } = await respool("resume", "--agent", agent);
    model.say(writing(staged, "first.txt"), { text: "Done." });
    await prompt("Prompt two", command);
    expect(model.heard()).toMatch(/Be brief.*Prompt one.*conjure.*A hat\..*dove.*interrupted.*Prompt two/i);
    expect((await session.status()).session).toBe(id);
    const said = JSON.stringify((await session.context()).messages).match(/Prompt \w+|A hat/g);
    expect(said).toEqual(["Prompt one", "A hat", "Prompt two"]);
    expect(await filesAt(staged, "assistant", "Done.")).toEqual(["first.txt", "keep.txt"]);
  });

  test("resumes a session that has no messages, and stops recording after uninstall", async () => {
    const staged = await stage(driver);
    const { client, model, prompt, respool, session, read } = staged;
    const { command, session: id } = await respool("resume", "--agent", agent);
    await prompt("Prompt one", command);
    expect((await session.status()).session).toBe(id);
    expect(await filesAt(staged, "user", "Prompt one")).toEqual(["keep.txt"]);

    await respool("uninstall", agent);
    const before = await client.recordings();
    model.say(writing(staged, "first.txt"));
    await prompt("Prompt two");
    expect(read("first.txt")).toBe("text\n");
    expect(await client.recordings()).toEqual(before);
  });
}
