import { readFileSync } from "node:fs";

import { describe, expect, test } from "vitest";
import { write } from "../../support/files.ts";
import { TestHome } from "../../support/home.ts";
import { Random } from "../../support/random.ts";
import { begin, exported, told, turn } from "./conversation.ts";

describe("a transcript that lags its hooks", () => {
  test.each([1, 2, 3, 4, 5, 6])("pins each message to the files of its own moment, seed %i", async (seed) => {
    const { agent, dir, session } = await begin();
    const random = new Random(seed);
    const lag = () => agent.flush(seed === 1 ? 0 : random.int(3));
    await agent.turn("a", lag);
    write(dir, { "h.txt": "by hand" });
    await agent.turn("b", lag);
    expect(await told(session)).toEqual([...turn("a", "", "a"), ...turn("b", "a h", "a b h")]);
    const patches = (await session.log()).ops.filter(({ kind }) => kind === "file.patched");
    expect(patches.map(({ author }) => author)).toEqual(["claude-code", "outside", "claude-code"]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("loses no pin and repeats nothing when the daemon is killed in mid-turn", async () => {
    const home = new TestHome();
    const { agent, id } = await begin(home);
    await agent.turn("a");
    let step = 0;
    await agent.turn("b", async () => {
      if (++step < 4) return;
      await home.kill();
      agent.client = await home.connect();
    });
    expect(await told(agent.client.session(id))).toEqual([...turn("a", "", "a"), ...turn("b", "a", "a b")]);
  });

  test("pairs calls in order where the hooks give no ids", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("prompt");
    agent.row("user", "Ask");
    for (const name of ["a", "b"]) {
      await agent.report("before", { call: { name: "Write" } });
      write(dir, { [`${name}.txt`]: name });
      await agent.report("after", { call: { name: "Write" } });
      agent.row("assistant", [{ type: "tool_use", id: name, name: "Write", input: {} }]);
      agent.row("user", [{ type: "tool_result", tool_use_id: name, content: "Wrote" }]);
    }
    agent.flush();
    await agent.report("end");
    expect(await told(session)).toEqual(["Ask: ", "Write({}): ", "Wrote: a", "Write({}): a", "Wrote: a b"]);
  });

  test("gives a tool that was interrupted, and so never reported its end, its own files", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "call", name: "Bash" } });
    write(dir, { "half.txt": "" });
    agent.row("assistant", [{ type: "tool_use", id: "call", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "Interrupted", is_error: true }]);
    agent.flush();
    expect(await told(session)).toEqual(["Bash({}): ", "Interrupted: half"]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("does not give a command that yielded the files of the next", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "slow", name: "Bash" } });
    await agent.report("before", { call: { id: "next", name: "Bash" } });
    write(dir, { "next.txt": "" });
    agent.row("assistant", [{ type: "tool_use", id: "slow", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "slow", content: "Still running" }]);
    agent.flush();
    expect(await told(session)).toEqual(["Bash({}): ", "Still running: "]);
  });

  test("credits a command that yielded with what it writes until the turn ends", async () => {
    const { agent, dir, session } = await begin();
    await agent.report("before", { call: { id: "slow", name: "Bash" } });
    agent.row("assistant", [{ type: "tool_use", id: "slow", name: "Bash", input: {} }]);
    agent.row("user", [{ type: "tool_result", tool_use_id: "slow", content: "Still running" }]);
    agent.flush();
    expect(await told(session)).toHaveLength(2);
    write(dir, { "later.txt": "" });
    await agent.report("end");
    expect((await session.log({ limit: 1 })).ops).toMatchObject([{ kind: "file.patched", author: "claude-code" }]);
    expect((await session.status()).leases).toEqual([]);
  });

  test("exports the agent's own rows, byte for byte", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    expect(await exported(session)).toBe(readFileSync(agent.transcript, "utf8"));
  });
});
