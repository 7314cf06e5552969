import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionClient } from "@respool/client";
import { expect } from "vitest";
import { TestHome } from "../support/home.ts";
import type { Driver } from "./driver.ts";
import { scriptedModel } from "./model/scripted-model.ts";

/** A folder with Respool installed for a real agent, which talks to a scripted model. */
export async function stage(driver: Driver, home = new TestHome(), dir = home.folder({ "keep.txt": "keep\n" })) {
  const model = await scriptedModel(driver.api);
  expect(await home.json(["install", driver.agent], { cwd: dir })).toMatchObject({ agent: driver.agent });
  const { env, prompt } = await driver.prepare(home, dir, model);
  const client = await home.connect();
  return {
    home,
    dir,
    model,
    prompt,
    client,
    session: client.session("current", { cwd: dir }),
    respool: (...args: string[]) => home.json(args, { cwd: dir, env }),
    read: (path: string) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), "utf8") : null),
  };
}

export type Stage = Awaited<ReturnType<typeof stage>>;

/** The first message that holds `text`, in a role. */
export async function opOf(session: SessionClient, role: string, text: string) {
  const { messages } = await session.context();
  const found = messages.find((message) => message.role === role && JSON.stringify(message.content).includes(text));
  if (!found) throw new Error(`No ${role} message holds "${text}" in ${JSON.stringify(messages).slice(-4000)}`);
  return found.op;
}

export async function pathsAt(session: SessionClient, at: string) {
  return (await session.tree({ at })).entries.map(({ path }) => path);
}

/** A brief in a request's JSON. */
const BRIEF = /\[Respool\] This session was resumed\..*?\[Respool\] End of the brief\./g;

/** What a resumed agent's model heard, without the briefs. */
export function withoutBrief(heard: string) {
  return heard.replace(BRIEF, "");
}

/** Expects one brief, which has each of `rewound` only as taken back, and a conversation that has none of them. */
export function expectOnlyTakenBack(heard: string, rewound: string[]) {
  const briefs = heard.match(BRIEF) ?? [];
  expect(briefs).toHaveLength(1);
  const sections = briefs.join().split("\\n\\n");
  for (const words of rewound) {
    expect(withoutBrief(heard)).not.toContain(words);
    expect(sections.filter((section) => section.includes(words))).toEqual([
      expect.stringMatching(/^Tried and taken back/),
    ]);
  }
}

export async function filesAt({ session }: Pick<Stage, "session">, role: string, text: string) {
  return pathsAt(session, await opOf(session, role, text));
}

/** Two turns: a file is written, one is made by hand, and then a shell command changes files and fails. */
export async function playTwoTurns(driver: Driver, { dir, model, prompt }: Stage) {
  model.say({ text: "Writing it.", calls: [driver.write(dir, "first.txt", "one\n")] }, { text: "Turn one is done." });
  await prompt("Prompt one");
  writeFileSync(join(dir, "hand.txt"), "by hand\n");
  const shell = driver.shell("echo two > second.txt; rm keep.txt; exit 3");
  model.say({ text: "Running it.", calls: [shell] }, { text: "Turn two is done." });
  await prompt("Prompt two", "latest");
}

/** What every agent must do: record each message with its files, follow a rewind, and resume from any point. */
export async function recordRewindResume(driver: Driver) {
  const staged = await stage(driver);
  const { dir, model, prompt, session, respool, read } = staged;
  await playTwoTurns(driver, staged);

  expect(await filesAt(staged, "user", "Prompt one")).toEqual(["keep.txt"]);
  expect(await filesAt(staged, "assistant", "Writing it.")).toEqual(["keep.txt"]);
  expect(await filesAt(staged, "tool", "")).toEqual(["first.txt", "keep.txt"]);
  expect(await filesAt(staged, "assistant", "Turn one is done.")).toEqual(["first.txt", "keep.txt"]);
  expect(await filesAt(staged, "user", "Prompt two")).toEqual(["first.txt", "hand.txt", "keep.txt"]);
  expect(await filesAt(staged, "assistant", "Running it.")).toEqual(["first.txt", "hand.txt", "keep.txt"]);
  expect(await filesAt(staged, "assistant", "Turn two is done.")).toEqual(["first.txt", "hand.txt", "second.txt"]);
  const { ops } = await session.log();
  const credits = ops.flatMap(({ kind, author }) => (kind === "file.patched" ? [author] : []));
  expect(credits.toReversed()).toEqual([driver.agent, "outside", driver.agent]);
  expect(ops.filter(({ late, kind }) => late || kind === "recording.missed")).toEqual([]);
  expect((await respool("doctor")).checks).toContainEqual(
    expect.objectContaining({ name: driver.agent, status: "ok" }),
  );

  const turnOne = await opOf(session, "assistant", "Turn one is done.");
  await respool("rewind", turnOne);
  expect(["first.txt", "keep.txt", "hand.txt", "second.txt"].map(read)).toEqual(["one\n", "keep\n", null, null]);
  model.say({ calls: [driver.write(dir, "third.txt", "three\n")] }, { text: "Turn three is done." });
  await prompt("Prompt three", "latest");
  if (driver.agent === "pi") expect(model.heard()).not.toMatch(/Prompt two|second\.txt/);
  else expect(model.heard()).toMatch(/second\.txt\S* no longer exists.*taken back.*Prompt two/);
  expect(read("third.txt")).toBe("three\n");

  const { command, session: id } = await respool("resume", turnOne, "--agent", driver.agent);
  expect(["first.txt", "third.txt"].map(read)).toEqual(["one\n", null]);
  model.say({ calls: [driver.write(dir, "fourth.txt", "four\n")] }, { text: "Turn four is done." });
  await prompt("Prompt four", command);
  expect(model.heard()).toMatch(/Prompt one.*Writing it\..*first\.txt.*Turn one is done\..*Prompt four/);
  expectOnlyTakenBack(model.heard(), ["Prompt two", "Prompt three", "second.txt", "third.txt"]);
  expect(model.heard()).toMatch(/Not on disk now: \S+third\.txt.*Not on disk now: \S+second\.txt/);
  expect((await session.status()).session).toBe(id);
  const said = JSON.stringify((await session.context()).messages).match(/Prompt \w+|Turn \w+ is done/g);
  expect(said).toEqual(["Prompt one", "Turn one is done", "Prompt four", "Turn four is done"]);
  expect(await filesAt(staged, "assistant", "Turn four is done.")).toEqual(["first.txt", "fourth.txt", "keep.txt"]);
}
