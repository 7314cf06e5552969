import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { World } from "./world.ts";

const world = new World();

/** Three turns, of which the first has a huge tool result. */
async function heavy() {
  const project = await world.project();
  const { session } = project;
  await say(session, "build \x1b[2J it");
  await session.append({ role: "assistant", content: [{ type: "tool-call", id: "c", name: "make", input: {} }] });
  const content = "compiling one more file\n".repeat(1000);
  const { op: result } = await session.append({ role: "tool", content: [{ type: "tool-result", id: "c", content }] });
  await say(session, "test it");
  await say(session, "ship it");
  return { ...project, result };
}

test("the largest turn in the stats is a range that compact takes", async () => {
  const { run, session } = await heavy();
  const { stdout } = await run(["context", "--stats"]);
  expect(stdout).toMatch(/By kind:\n.*█{16} +results of make\n/);
  const [, range = ""] = /█{16} +(\S*\.\.\S+) +build \\x1b\[2J it/.exec(stdout) ?? [];

  const compacted = await run(["compact", range, "--summary", "-"], { input: "built" });
  expect(compacted.stdout).toMatch(/^Compacted 3 messages into 1 summary: about [\d,]+ tokens before, \d+ after\./);
  expect(await chat(session)).toEqual(["built", "test it", "ship it"]);
  expect((await run(["log", "-n", "1"])).stdout).toMatch(/summary +of 3 messages: built\n$/);
});

test("compact --to says why it chose a range, and leaves a pinned one", async () => {
  const { run, json, session, result } = await heavy();
  expect((await run(["compact", "--to", "1.5k", "--dry-run"])).stdout).toMatch(/^Would compact 2 .*huge tool output/s);
  expect(await json(["pin", result])).toMatchObject({ message: result });
  expect((await run(["compact", "--to", "1k"])).stdout).toMatch(/^Nothing to compact/);
  expect(await chat(session)).toHaveLength(5);
  await run(["unpin", result]);
  expect((await json(["compact", "--to", "1k"])).tokens.after).toBeLessThan(1000);
});

test("drop says that it widened to a whole unit", async () => {
  const { run, result } = await heavy();
  expect(await run(["drop", result])).toMatchObject({
    stdout: expect.stringMatching(/^Dropped 2 messages/),
    stderr: expect.stringContaining("widened by 1 message"),
  });
});

test("context prints a provider's JSON, or a Markdown document", async () => {
  const { run, session } = await heavy();
  const { stdout } = await run(["context", "--format", "anthropic", "--as", "other"]);
  expect(JSON.parse(stdout)).toEqual(await session.context({ format: "anthropic", as: "other" }));
  expect((await run(["context", "--format", "markdown", "--last", "1"])).stdout).toBe("## user (dev)\n\nship it\n");
});
