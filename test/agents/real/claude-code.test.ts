import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@respool/client/launch";
import { beforeAll, expect, test } from "vitest";
import { TestHome } from "../../support/home.ts";
import { claudeCodeDriver as driver } from "../drivers/claude-code.ts";
import { filesAt, opOf, playTwoTurns, stage, withoutBrief } from "../story.ts";
import { creditsIn, filesAtResults, hookedAgentTests, subagentOf } from "./hooked.ts";

beforeAll(() => console.log(`Claude Code ${driver.install()}`));

hookedAgentTests(driver);

test("a subagent's messages are on a branch, and its files are in both", async () => {
  const staged = await stage(driver);
  const { dir, model, prompt, session } = staged;
  const input = { description: "Help", prompt: "Do your part", run_in_background: false };
  model.say({ calls: [{ name: "Agent", input }] });
  model.say({ text: "On my own.", calls: [driver.write(dir, "part.txt", "")] }, { text: "My part is done." });
  model.say({ text: "All is done." });
  await prompt("Prompt one");
  expect(await filesAtResults(staged)).toEqual(["keep.txt part.txt"]);
  expect(await creditsIn(staged)).toEqual(["claude-code"]);
  expect(JSON.stringify(await session.context())).not.toContain("On my own.");
  const subagent = await subagentOf(staged);
  expect(await filesAt(subagent, "user", "Do your part")).toEqual(["keep.txt"]);
  expect(await filesAt(subagent, "assistant", "My part is done.")).toEqual(["keep.txt", "part.txt"]);

  await prompt("Prompt two", (await staged.respool("resume", "--agent", "claude-code")).command);
  expect(model.heard()).toMatch(/Prompt one.*My part is done.*All is done.*Prompt two/);
});

test("a subagent in the background is recorded after its parent's turn has ended", async () => {
  const staged = await stage(driver);
  const { dir, model, prompt, client } = staged;
  const input = { description: "Help", prompt: "Do your part", run_in_background: true };
  const child = [{ calls: [driver.write(dir, "part.txt", "")] }, { text: "My part is done." }];
  const parent = [{ text: "It is under way." }, { text: "All is done." }];
  const next = async () => {
    if (model.heard().includes("Prompt one")) return parent.shift() ?? {};
    await waitFor(async () => (await client.recordings()).recordings.find(({ running }) => !running), 60_000);
    return child.shift() ?? {};
  };
  model.say({ calls: [{ name: "Agent", input }] }, next, next, next, next);
  await prompt("Prompt one");
  expect(await filesAt(staged, "assistant", "It is under way.")).toEqual(["keep.txt"]);
  expect(await filesAt(staged, "assistant", "All is done.")).toEqual(["keep.txt", "part.txt"]);
  expect(await creditsIn(staged)).toEqual(["claude-code"]);
  expect(await filesAt(await subagentOf(staged), "assistant", "My part is done.")).toEqual(["keep.txt", "part.txt"]);
});

test("compaction is recorded, and either side of it can be resumed", async () => {
  const staged = await stage(driver);
  const { model, prompt, respool, session, read } = staged;
  await playTwoTurns(driver, staged);
  const turnOne = await opOf(session, "assistant", "Turn one is done.");
  model.say({ text: "The gist of it." }, { text: "Turn three is done." });
  await prompt("/compact", "latest");
  await prompt("Prompt three", "latest");
  expect(model.heard()).not.toContain("[Respool]");
  const { ops } = await session.log({ all: true });
  expect(ops.filter(({ kind }) => kind === "context.compacted")).toHaveLength(1);
  expect(ops.filter(({ branch }) => branch !== "main")).toEqual([]);
  expect(JSON.stringify(await session.context())).not.toContain("Prompt one");

  await prompt("Prompt four", (await respool("resume", "--agent", "claude-code")).command);
  expect(model.heard()).toMatch(/The gist of it.*Prompt three.*Prompt four/);
  expect(model.heard()).not.toContain("Prompt one");
  await prompt("Prompt five", (await respool("resume", turnOne, "--agent", "claude-code")).command);
  expect(withoutBrief(model.heard()).match(/Prompt \w+|The gist/g)).toEqual(["Prompt one", "Prompt five"]);
  expect(read("keep.txt")).toBe("keep\n");
});

test("resumes in a folder with a long, odd name", async () => {
  const home = new TestHome();
  const dir = join(home.folder(), `it's é ${"x".repeat(200)}`);
  mkdirSync(dir);
  const staged = await stage(driver, home, dir);
  await staged.prompt("Prompt one");
  const { command, id } = await staged.respool("resume", "--agent", "claude-code");
  await staged.prompt("Prompt two", command);
  expect(staged.model.heard()).toMatch(/Prompt one.*Prompt two/);
  const projects = join(home.env.HOME, ".claude/projects");
  expect(readdirSync(projects).map((name) => readdirSync(join(projects, name)))).toEqual([
    expect.arrayContaining([`${id}.jsonl`]),
  ]);
});
