import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

import { describe, expect, test } from "vitest";
import { write } from "../../support/files.ts";
import { TestHome } from "../../support/home.ts";
import { FakeAgent } from "../fake-agent.ts";
import { begin, miss, shared, told, turn } from "./conversation.ts";

describe("what went unrecorded", () => {
  test("messages from before the first report are late, and a rewind to one leaves the files", async () => {
    const { client, dir } = await shared.start({ "old.txt": "" });
    const agent = new FakeAgent(client, dir, "older");
    agent.row("user", "Long ago");
    agent.row("assistant", "Indeed");
    await agent.turn("a");
    const session = client.session("current", { cwd: dir });
    expect(await told(session)).toEqual(["Long ago: late", "Indeed: late", ...turn("a", "old", "a old")]);
    expect(await session.rewind({ to: "HEAD~4" })).toMatchObject({
      changed: [],
      warnings: [expect.stringMatching(/late/)],
    });
  });

  test("they are late too where the agent names its transcript only at its first prompt", async () => {
    const { client, dir } = await shared.start();
    const agent = new FakeAgent(client, dir, "reopened");
    const { session } = await agent.report("start", { transcript: undefined });
    agent.row("user", "Long ago");
    agent.row("assistant", "Indeed");
    await agent.turn("a");
    expect(await told(client.session(session))).toEqual(["Long ago: late", "Indeed: late", ...turn("a", "", "a")]);
  });

  test("a turn whose rows come only after its marks were given up is late", async () => {
    const { agent, dir, session } = await begin();
    const call = { id: "call", name: "Write" };
    await agent.report("prompt");
    await agent.report("before", { call });
    write(dir, { "a.txt": "" });
    await agent.report("after", { call });
    await agent.report("end");
    await session.status();
    agent.row("user", "Ask");
    agent.row("assistant", [{ type: "tool_use", ...call, input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Wrote" }]);
    await agent.turn("b");
    expect(await told(session)).toEqual(["Ask: late", "Write({}): late", "Wrote: late", ...turn("b", "a", "a b")]);
  });

  test("a prompt that was missed is late, however often the session is read before its row comes", async () => {
    const { agent, dir, session } = await begin();
    await agent.turn("a");
    write(dir, { "h.txt": "by hand" });
    miss(shared, agent, "prompt");
    await session.status();
    agent.row("user", "Unheard");
    agent.flush();
    expect((await told(session)).at(-1)).toBe("Unheard: late");
  });

  test("a subagent's messages from a gap are late, though its parent reports first", async () => {
    const { agent, client, dir, id } = await begin();
    const sub = new FakeAgent(client, dir, agent.id, { subagent: "s1" });
    await sub.report("prompt");
    miss(shared, agent, "after");
    await agent.report("rows");
    sub.row("assistant", [{ type: "tool_use", id: "call", name: "Write", input: {} }]);
    sub.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Wrote" }]);
    sub.flush();
    await sub.report("end");
    expect(await told(client.session(id, { branch: "subagent/s1" }))).toEqual(["Write({}): late", "Wrote: late"]);
  });

  test("the turn of an agent that crashed long ago is over, and its last reply and files are recorded", async () => {
    const home = new TestHome();
    const { agent, dir, id } = await begin(home);
    await agent.report("prompt");
    agent.row("user", "Ask");
    agent.row("assistant", "Last words");
    agent.flush();
    await home.stop();
    const database = new DatabaseSync(join(home.home, "store.db"));
    database.exec("UPDATE recordings SET active = active - 86400000");
    database.close();
    const client = await home.connect();
    expect((await client.recordings({ cwd: dir })).recordings).toMatchObject([{ running: false }]);
    expect(await told(client.session(id))).toEqual(["Ask: ", "Last words: "]);
  });

  test("a gap is marked, also if its agent never reports again", async () => {
    const home = new TestHome();
    const { agent, id } = await begin(home);
    await agent.turn("a");
    await home.stop();
    agent.row("user", "Unheard");
    agent.row("assistant", "Unseen");
    agent.flush();
    miss(home, agent, "end");
    const session = (await home.connect()).session(id);
    await expect.poll(() => told(session)).toEqual([...turn("a", "", "a"), "Unheard: late", "Unseen: late"]);
    expect((await session.log()).ops).toContainEqual(
      expect.objectContaining({ kind: "recording.missed", preview: "No daemon." }),
    );
  });
});
