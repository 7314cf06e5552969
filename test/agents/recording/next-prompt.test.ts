import { rmSync } from "node:fs";
import { join } from "node:path";

import { describe, expect, test } from "vitest";
import { write } from "../../support/files.ts";
import { opOf } from "../story.ts";
import { begin, exported, told, turn } from "./conversation.ts";

describe("the next prompt", () => {
  test("is told once what a rewind took back", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: await opOf(session, "assistant", "Done a") });
    const { notice } = await agent.turn("c");
    expect(notice).toMatch(/"b.txt" no longer exists.*taken back.*Ask b.*Start b.*Wrote b.*Done b/s);
    expect(notice).not.toMatch(/a\.txt|Ask a|Done a/);
    expect((await agent.turn("d")).notice).toBeNull();
    expect((await told(session)).slice(0, 8)).toEqual([...turn("a", "", "a"), ...turn("c", "a", "a c")]);
  });

  test("is told of a rewind of only its own work, and of nobody else's", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await session.patch({ files: { "theirs.txt": { text: "" } }, author: "other" });
    await agent.turn("b");
    const request = { to: await opOf(session, "user", "Ask a"), before: true, others: "keep" } as const;
    const { changed } = await session.rewind({ ...request, only: "files", author: "claude-code" });
    expect(changed.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
    expect((await session.context()).messages).toHaveLength(8);
    const { notice } = await agent.turn("c");
    expect(notice).toMatch(/"a.txt" no longer exists.*"b.txt" no longer exists/s);
    expect(notice).not.toMatch(/theirs|taken back/);
  });

  test("is told nothing of a rewind that was undone, a compaction, or edits by hand", async () => {
    const { agent, session, dir } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: "HEAD~4" });
    await session.undo();
    await session.compact({ range: "HEAD~4..HEAD", summary: "Made b" });
    write(dir, { "h.txt": "by hand" });
    expect((await agent.turn("c")).notice).toBeNull();
  });

  test("is told of files that another session's rewind took away", async () => {
    const { agent, client, dir } = await begin();
    const other = await client.init({ dir });
    await agent.turn("a");
    await client.session(other.session).rewind({ to: other.head, others: "exact" });
    expect((await agent.turn("b")).notice).toMatch(/"a.txt" no longer exists/);
  });

  test("is told what others have said, and of a switch of branch", async () => {
    const { agent, session } = await begin();
    await session.branch({ name: "other" });
    await agent.turn("a");
    await session.append({ role: "assistant", content: "I fixed the build", author: "reviewer" });
    expect((await agent.turn("b")).notice).toMatch(/reviewer, as assistant: "I fixed the build"/);
    await session.switch({ to: "other" });
    expect((await agent.turn("c")).notice).toMatch(/"a.txt" no longer exists.*"b.txt" no longer exists.*Ask a.*Ask b/s);
  });

  test("is told of a file that it once deleted itself, on a branch that it is switched back to", async () => {
    const { agent, session, dir } = await begin();
    await agent.turn("a");
    await session.branch({ name: "other" });
    await agent.turn("b", () => rmSync(join(dir, "a.txt"), { force: true }));
    await session.switch({ to: "other" });
    expect((await agent.turn("c")).notice).toMatch(/"a.txt" exists now/);
    await session.switch({ to: "main" });
    expect((await agent.turn("d")).notice).toMatch(/"a.txt" no longer exists/);
  });

  test("after a rewind exports a valid chain, without what was taken back", async () => {
    const { agent, session } = await begin();
    await agent.turn("a");
    await agent.turn("b");
    await session.rewind({ to: "HEAD~4" });
    await agent.turn("c");
    const rows = (await exported(session))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(rows.map(({ parentUuid }) => parentUuid)).toEqual([null, ...rows.slice(0, -1).map(({ uuid }) => uuid)]);
    expect(JSON.stringify(rows).match(/Ask \w/g)).toEqual(["Ask a", "Ask c"]);
  });
});
