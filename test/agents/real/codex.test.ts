import { beforeAll, expect, test } from "vitest";
import { codexDriverWith, codexDriver as driver } from "../drivers/codex.ts";
import type { Reply } from "../model/script.ts";
import { filesAt, opOf, playTwoTurns, stage, withoutBrief } from "../story.ts";
import { creditsIn, filesAtResults, hookedAgentTests, subagentOf } from "./hooked.ts";

beforeAll(() => console.log(`Codex ${driver.install()}`));

hookedAgentTests(driver, codexDriverWith({ onScreen: true }));

test("doctor tells untrusted hooks, which record nothing, from trusted ones", async () => {
  const { home, dir, model, client, prompt, respool } = await stage(codexDriverWith({ trusting: false }));
  const { stdout, stderr } = await home.run(["install", "codex"], { cwd: dir });
  expect(stdout + stderr).toContain("/hooks");
  const checks = async () =>
    (await respool("doctor")).checks.filter(({ name }: { name: string }) => /codex/.test(name));
  await prompt("Prompt one");
  expect((await client.recordings()).recordings).toEqual([]);
  const failed = { status: "failed", hint: expect.stringContaining("/hooks") };
  expect(await checks()).toMatchObject([failed, { name: "codex trust", ...failed }]);

  await (await driver.prepare(home, dir, model)).prompt("Prompt two");
  expect(await checks()).toMatchObject([{ status: "ok" }, { status: "ok" }]);
});

test("a subagent's messages are on a branch, and its files are in both", async () => {
  const staged = await stage(driver);
  const { dir, model, prompt, session } = staged;
  const spawned = () => /agent_id[\\":]+([\w-]+)/.exec(model.heard())?.[1];
  const parent: (() => Reply)[] = [
    () => ({ calls: [{ name: "multi_agent_v1.spawn_agent", input: { message: "Do your part" } }] }),
    () => ({ calls: [{ name: "multi_agent_v1.wait_agent", input: { targets: [spawned()] } }] }),
    () => ({ text: "All is done." }),
  ];
  const child: Reply[] = [
    { text: "On my own.", calls: [driver.write(dir, "part.txt", "x")] },
    { text: "My part is done." },
  ];
  // The two ask at once.
  model.say(...Array(5).fill(() => (model.heard().includes("Prompt one") ? parent.shift()?.() : child.shift())));
  await prompt("Prompt one");
  expect((await filesAtResults(staged)).at(-1)).toBe("keep.txt part.txt");
  expect(await creditsIn(staged)).toEqual(["codex"]);
  expect(JSON.stringify(await session.context())).not.toContain("On my own.");
  const subagent = await subagentOf(staged);
  expect(await filesAt(subagent, "user", "Do your part")).toEqual(["keep.txt"]);
  expect(await filesAt(subagent, "assistant", "My part is done.")).toEqual(["keep.txt", "part.txt"]);
});

test("compaction in the middle of a turn is recorded, and either side of it can be resumed", async () => {
  const staged = await stage(driver);
  const { home, dir, model, prompt, respool, session, read } = staged;
  await playTwoTurns(driver, staged);
  const turnOne = await opOf(session, "assistant", "Turn one is done.");
  const tight = await codexDriverWith({ settings: "model_auto_compact_token_limit = 5" }).prepare(home, dir, model);
  model.say({ calls: [driver.write(dir, "third.txt", "x")] }, { text: "Turn three is done." });
  await tight.prompt("Prompt three", "latest");
  expect(model.heard()).not.toContain("[Respool]");
  expect((await session.log()).ops.filter(({ kind }) => kind === "context.compacted")).toHaveLength(2);
  expect(await filesAt(staged, "assistant", "Turn three is done.")).toContain("third.txt");
  expect(JSON.stringify(await session.context())).not.toContain("Turn one");

  await driver.prepare(home, dir, model);
  await prompt("Prompt four", (await respool("resume", "--agent", "codex")).command);
  expect(model.heard()).toMatch(/An aside.*Turn three is done.*Prompt four/);
  expect(model.heard()).not.toContain("Turn one");
  await prompt("Prompt five", (await respool("resume", turnOne, "--agent", "codex")).command);
  expect(withoutBrief(model.heard()).match(/Prompt \w+|An aside/g)).toEqual(["Prompt one", "Prompt five"]);
  expect(read("keep.txt")).toBe("keep\n");
});

test("a command that outlasts its call is pinned to the call that saw it end", async () => {
  const staged = await stage(driver);
  const { model, prompt } = staged;
  const input = { cmd: "read word; echo $word > slow.txt", tty: true, login: false, yield_time_ms: 250 };
  const answering = () => {
    const session_id = Number(/session ID (\d+)/.exec(model.heard())?.[1]);
    return { calls: [{ name: "write_stdin", input: { session_id, chars: "go\n", yield_time_ms: 10_000 } }] };
  };
  model.say({ calls: [{ name: "exec_command", input }] }, answering, { text: "Done." });
  await prompt("Prompt one");
  expect(await filesAtResults(staged)).toEqual(["keep.txt", "keep.txt slow.txt"]);
  expect(await creditsIn(staged)).toEqual(["codex"]);
});

test("tools that a script runs in code mode are pinned to the script's call", async () => {
  const staged = await stage(codexDriverWith({ modelName: "gpt-6-sol" }));
  const input = ["a", "b"].map((name) => `await tools.exec_command({ cmd: "echo > ${name}" });`).join("\n");
  staged.model.say({ text: "A script.", calls: [{ name: "exec", input }] }, { text: "Done." });
  await staged.prompt("Prompt one");
  expect(await filesAt(staged, "assistant", "A script.")).toEqual(["keep.txt"]);
  expect(await filesAtResults(staged)).toEqual(["a b keep.txt"]);

  await staged.respool("rewind", await opOf(staged.session, "user", "Prompt one"));
  await staged.prompt("Prompt two", "latest");
  expect(staged.model.heard()).toMatch(/no longer exists/);
  staged.model.say({ calls: [{ name: "exec", input }] });
  await staged.prompt("Prompt three", (await staged.respool("resume", "--agent", "codex")).command);
  expect(staged.model.requests.at(-1)?.input).not.toContainEqual(
    expect.objectContaining({ content: [expect.objectContaining({ text: "A script." })] }),
  );
  expect(await filesAtResults(staged)).toEqual(["a b keep.txt"]);
});

// Codex forks a rollout of its own by pointing to it, and one from `resume` by copying it.
test.each(["its own", "a resumed"])("a fork of a fork of %s conversation has all that came before", async (kind) => {
  const staged = await stage(driver);
  const { client, model, prompt, respool } = staged;
  await playTwoTurns(driver, staged);
  await prompt("Prompt three", kind === "its own" ? "latest" : (await respool("resume", "--agent", "codex")).command);
  for (const name of ["four", "five"]) {
    model.say({ calls: [driver.shell(`echo > ${name}`)] }, { text: `Made ${name}.` });
    await prompt(`Prompt ${name}`, driver.fork((await client.recordings()).recordings[0]?.id ?? ""));
  }
  expect(await filesAt(staged, "assistant", "Turn one is done.")).toEqual(["first.txt", "keep.txt"]);
  expect(await filesAt(staged, "user", "Prompt four")).toEqual(["first.txt", "hand.txt", "second.txt"]);
  expect(await filesAt(staged, "assistant", "Made four.")).toEqual(["first.txt", "four", "hand.txt", "second.txt"]);
  await prompt("Prompt six", (await respool("resume", "--agent", "codex")).command);
  expect(
    withoutBrief(model.heard())
      .match(/(?<=Prompt )\w+/g)
      ?.join(" "),
  ).toBe("one two three four five six");
});
