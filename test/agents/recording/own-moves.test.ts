import { appendFileSync, readFileSync } from "node:fs";

import { describe, expect, test } from "vitest";
import { FakeAgent } from "../fake-agent.ts";
import { begin, told, turn } from "./conversation.ts";

describe("the agent's own moves", () => {
  test("a fork in its transcript takes back its messages, and leaves the files", async () => {
    const { agent, session } = await begin();
    const { last } = await agent.turn("a");
    await agent.turn("b");
    agent.leaf = last;
    await agent.turn("c");
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("c", "a b", "a b c")]);
    expect((await agent.turn("d")).notice).toBeNull();
  });

  test("a fork or a compaction leaves what others have said", async () => {
    const { agent, session } = await begin();
    const { last } = await agent.turn("a");
    await agent.turn("b");
    await session.append({ role: "user", content: "Theirs", author: "other" });
    agent.leaf = last;
    await agent.turn("c");
    expect((await told(session)).join()).toMatch(/Done a.*Theirs.*Ask c/);
    expect((await told(session)).join()).not.toContain("Ask b");
    agent.row("user", "The summary", { isCompactSummary: true });
    await agent.turn("d");
    expect((await told(session)).slice(0, 3).join()).toMatch(/^The summary.*Theirs.*Ask d/);
  });

  test("a subagent gets a branch, with its own pins", async () => {
    const { agent, client, dir, id, session } = await begin();
    await agent.turn("a");
    await new FakeAgent(client, dir, agent.id, { subagent: "s1" }).turn("s");
    expect(await told(client.session(id, { branch: "subagent/s1" }))).toEqual(turn("s", "a", "a s"));
    await agent.turn("b");
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("b", "a s", "a b s")]);
  });

  test("a conversation that is forked gets a session of its own, with the same pins", async () => {
    const { agent, client, dir, id } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await client.session(id).status();
    const fork = new FakeAgent(client, dir, `${agent.id}-fork`);
    appendFileSync(fork.transcript, readFileSync(agent.transcript));
    const { session } = await fork.report("start", { forkOf: agent.id });
    expect(session).not.toBe(id);
    expect(await told(client.session(session))).toEqual([...turn("a", "", "a"), ...turn("b", "a", "a b")]);
  });
});
