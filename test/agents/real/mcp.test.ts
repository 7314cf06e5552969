import { expect, test } from "vitest";
import { write } from "../../support/files.ts";
import { CLI } from "../../support/home.ts";
import { claudeCodeDriver as driver } from "../drivers/claude-code.ts";
import { pathsAt, stage } from "../story.ts";

test("Claude Code rewinds its own session over MCP, in the middle of a turn", async () => {
  const { home, dir, client, model, prompt, read, respool } = await stage(driver);
  const server = { command: process.execPath, args: [CLI, "mcp"], env: { RESPOOL_HOME: home.home } };
  write(home.env.HOME, {
    ".claude.json": JSON.stringify({ mcpServers: { respool: server } }),
    ".claude/settings.json": JSON.stringify({ permissions: { allow: ["mcp__respool"] } }),
  });
  const calling = (tool: string, input: object) => ({ calls: [{ name: `mcp__respool__${tool}`, input }] });
  model.say({ calls: [driver.write(dir, "good.txt", "")] }, calling("checkpoint", { label: "good" }));
  model.say({ text: "A wrong turn.", calls: [driver.write(dir, "bad.txt", "")] }, async () => {
    // Another session is now the folder's most recently active.
    await client.init({ dir });
    return calling("rewind", { ref: "good" });
  });
  model.say({ calls: [driver.write(dir, "better.txt", "")] }, { text: "Finished." });
  await prompt("Prompt one");

  expect(model.heard()).toMatch(/A wrong turn.*bad\.txt.*respool resume --agent claude-code/);
  expect([read("good.txt"), read("bad.txt"), read("better.txt")]).toEqual(["", null, ""]);
  const id = (await client.recordings({ cwd: dir })).recordings[0]?.session ?? "";
  expect(await pathsAt(client.session(id), "HEAD")).toEqual(["better.txt", "good.txt", "keep.txt"]);

  await prompt("Prompt two", (await respool("--session", id, "resume", "--agent", "claude-code")).command);
  expect(model.heard()).toMatch(/Prompt one.*Finished.*Prompt two/);
  expect(model.heard()).not.toContain("A wrong turn");
});
