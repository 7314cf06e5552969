import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { configureGemini, geminiDriver as driver } from "../drivers/gemini.ts";
import { filesAt, opOf, pathsAt, playTwoTurns, recordRewindResume, type Stage, stage, withoutBrief } from "../story.ts";
import { outlastsAStall } from "./stall.ts";

beforeAll(() => console.log(`Gemini CLI ${driver.install()}`));

const said = async ({ session }: Stage) => JSON.stringify((await session.context()).messages);
const roles = async ({ session }: Stage) => (await session.context()).messages.map(({ role }) => role);

describe("Gemini CLI", () => {
  test("is recorded, rewound and resumed", () => recordRewindResume(driver));

  test("has parallel calls recorded once, though installed twice, and the notice is nobody's words", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    await respool("install", "gemini", "--global");
    const calls = [
      driver.shell("sleep 0.3; echo a > a.txt"),
      driver.shell("echo b > b.txt; exit 1"),
      { name: "read_file", input: { file_path: "keep.txt" } },
      { name: "write_file", input: { no: "path" } },
    ];
    model.say({ text: "All at once.", calls }, { calls: [driver.write(dir, "c.txt", "c")] }, { text: "Done." });
    await prompt("Prompt one");
    expect(await roles(staged)).toEqual(["user", "assistant", "tool", "assistant", "tool", "assistant"]);
    expect(await filesAt(staged, "assistant", "All at once.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "Exit Code: 1")).toEqual(["a.txt", "b.txt", "keep.txt"]);
    expect(model.heard()).not.toContain("[Respool]");

    await respool("rewind", await opOf(session, "tool", "Exit Code: 1"));
    await prompt("Prompt two", "latest");
    expect(model.heard().match(/c\.txt\S* no longer exists/g)).toHaveLength(1);
    expect((await session.context()).messages.at(-2)?.content).toEqual([{ type: "text", text: "Prompt two" }]);
  });

  test("is told of a rewind in the middle of a turn, with its next result", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, async () => {
      await respool("rewind", await opOf(session, "user", "Prompt one"), "--only", "files");
      return { calls: [driver.write(dir, "b.txt", "b")] };
    });
    await prompt("Prompt one");
    expect(model.heard()).toMatch(/a\.txt\S* no longer exists/);
    expect(await said(staged)).not.toContain("[Respool]");
    expect(await pathsAt(session, "HEAD")).toEqual(["b.txt", "keep.txt"]);
  });

  test("has a subagent's conversation on a branch, and its edits in the call that ran it", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session } = staged;
    model.say(
      { text: "Handing over.", calls: [{ name: "invoke_agent", input: { agent_name: "generalist", prompt: "Sub" } }] },
      { text: "Inner write.", calls: [driver.write(dir, "sub.txt", "sub")] },
      { calls: [{ name: "complete_task", input: { result: { response: "Inner result" } } }] },
      { text: "Done." },
    );
    await prompt("Prompt one");
    expect(await roles(staged)).toEqual(["user", "assistant", "tool", "assistant"]);
    expect(await filesAt(staged, "assistant", "Handing over.")).toEqual(["keep.txt"]);
    expect(await filesAt(staged, "tool", "Inner result")).toEqual(["keep.txt", "sub.txt"]);

    const { ops } = await session.log({ all: true });
    const inner = ops.filter(({ branch, kind }) => branch !== "main" && kind === "message.appended").toReversed();
    const files = await Promise.all(inner.map(({ id }) => pathsAt(session, id)));
    expect(files.map((paths) => paths.includes("sub.txt"))).toEqual([false, false, true, true, true]);
    expect(ops.filter(({ late }) => late)).toEqual([]);
    expect(new Set(ops.filter(({ kind }) => kind === "file.patched").map(({ author }) => author))).toEqual(
      new Set(["gemini"]),
    );
  });

  test("has its compression recorded as a summary, and the messages that it keeps keep their files", async () => {
    const staged = await stage(driver);
    const { home, dir, model, prompt, session, respool } = staged;
    const long = Array.from({ length: 900 }, (_, index) => `word${index}`).join(" ");
    await prompt(`Prompt one ${long}`);
    model.say({ text: "Writing it.", calls: [driver.write(dir, "a.txt", "a")] }, { text: "Turn two is done." });
    await prompt("Prompt two", "latest");
    const kept = (await session.context()).messages.slice(2).map(({ op }) => op);
    configureGemini(home, { model: { compressionThreshold: 0.0001 } });
    await prompt("Prompt three", "latest");
    expect(model.heard()).not.toContain("Prompt one");
    const { messages } = await session.context();
    expect(messages[0]?.content).toEqual([{ type: "text", text: "An aside." }]);
    expect(messages.slice(1, -2).map(({ op }) => op)).toEqual(kept);

    configureGemini(home, { model: {} });
    await prompt("Prompt four", (await respool("resume", "--agent", "gemini")).command);
    expect(withoutBrief(model.heard()).match(/An aside|Prompt \w+/g)).toEqual([
      "An aside",
      "Prompt two",
      "Prompt three",
      "Prompt four",
    ]);
    expect((await said(staged)).match(/An aside|Prompt \w+/g)).toEqual(
      withoutBrief(model.heard()).match(/An aside|Prompt \w+/g),
    );
  });

  test("goes ahead while the daemon is stalled, warns, and the gap is in the log", () => outlastsAStall(driver));

  test("starts a daemon that has died in the middle of a turn, and records nothing twice", async () => {
    const staged = await stage(driver);
    const { home, dir, model, prompt } = staged;
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, async () => {
      await home.kill();
      return { text: "Second.", calls: [driver.write(dir, "b.txt", "b")] };
    });
    await prompt("Prompt one");
    const again = { ...staged, session: (await home.connect()).session("current", { cwd: dir }) };
    expect(await roles(again)).toEqual(["user", "assistant", "tool", "assistant", "tool", "assistant"]);
    expect(await filesAt(again, "assistant", "Second.")).toEqual(["a.txt", "keep.txt"]);
  });

  test("resumes, in a folder where it has never run, another agent's session that ends inside a call", async () => {
    const staged = await stage(driver);
    const { dir, model, prompt, session, respool } = staged;
    const call = (id: string) => ({ type: "tool-call" as const, id, name: "Bash", input: { command: `run ${id}` } });
    await session.append({ role: "user", content: "/src/a.ts is broken" });
    await session.append({ role: "assistant", content: [call("toolu_1")] });
    await session.append({ role: "tool", content: [{ type: "tool-result", id: "toolu_1", content: "First output" }] });
    await session.append({ role: "assistant", content: [call("toolu_2")] });
    const before = (await session.context()).messages.map(({ op }) => op);

    const { command } = await respool("resume", "--agent", "gemini");
    model.say({ calls: [driver.write(dir, "a.txt", "a")] }, { text: "Done." });
    await prompt("Go on", command);
    expect(model.heard()).toMatch(/a\.ts is broken.*Bash.*First output.*run toolu_2.*functionResponse.*Go on/);
    expect(model.heard().match(/"functionCall"/g)).toHaveLength(3);
    expect(model.heard().match(/"functionResponse"/g)).toHaveLength(3);
    await prompt("And on", command);
    expect((await session.context()).messages.slice(0, 4).map(({ op }) => op)).toEqual(before);
    expect((await said(staged)).match(/is broken|First output|Go on|Done\.|And on/g)).toEqual([
      "is broken",
      "First output",
      "Go on",
      "Done.",
      "And on",
    ]);
    expect(withoutBrief(model.heard())).not.toContain("[Respool]");
  });

  test("resumes a session with no messages", async () => {
    const staged = await stage(driver);
    const { session: id, command } = await staged.respool("resume", "--agent", "gemini");
    await staged.prompt("Prompt one", command);
    expect((await staged.session.status()).session).toBe(id);
    expect(await roles(staged)).toEqual(["user", "assistant"]);
  });

  test("is not recorded after uninstall, and its export is a chat that it takes", async () => {
    const staged = await stage(driver);
    const { home, model, prompt, session, respool, read } = staged;
    await playTwoTurns(driver, staged);
    const file = `${home.root}/export.jsonl`;
    await respool("export", "--format", "gemini", "-o", file);
    expect(readFileSync(file, "utf8")).toContain("Turn two is done.");
    await respool("uninstall", "gemini");
    expect(read(".gemini/settings.json")).toBeNull();
    const { head } = await session.status();
    await prompt("Prompt three", ["gemini", "--session-file", file]);
    expect(model.heard()).toMatch(/Prompt one.*functionResponse.*Turn two is done.*Prompt three/);
    expect((await session.status()).head).toBe(head);
  });
});
