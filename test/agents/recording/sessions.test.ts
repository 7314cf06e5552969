import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

import { describe, expect, test } from "vitest";
import { FakeAgent } from "../fake-agent.ts";
import { pathsAt } from "../story.ts";
import { begin, exported, miss, shared, told, turn } from "./conversation.ts";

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
