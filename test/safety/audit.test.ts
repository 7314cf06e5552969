import { join } from "node:path";
import type { OpsQuery, SessionClient } from "@respool/client";
import { estimateTokenCount } from "tokenx";
import { afterAll, describe, expect, test } from "vitest";
import { failure } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { inTurns } from "./turns.ts";

const home = new TestHome(undefined, afterAll);
const FILE = { f: "1\n2\n3\n4\n5\n6\n7\n8\n" };

/** Each line that is not from the session's start, with its prompt or else its origin. */
async function why(session: SessionClient, path = "f", at?: string) {
  const { lines, prompts } = await session.blame({ path, at });
  return lines.flatMap(({ text, prompt, origin }) =>
    origin === "start" ? [] : [`${text}:${prompt ? prompts[prompt] : origin}`],
  );
}

describe("blame", () => {
  test("gives each line its change, author and prompt, through a rename with an edit", async () => {
    const { session, as, dir, client, head, turn, edit, read } = await inTurns(home, FILE);
    const first = await edit("first", "f", "1\n", "a\n", as("pi"));
    await turn("move", { f: null, "src/g": read("f").replace("2\n", "b\n") });
    write(dir, { "src/g": read("src/g").replace("3\n", "c\n") });
    await session.release((await session.lease()).lease);
    await edit("elsewhere", "src/g", "4\n", "d\n", as("bob", (await client.init({ dir })).session));
    await session.checkpoint();
    write(dir, { "src/g": `${read("src/g")}e` });

    expect(await why(session, "src/g")).toEqual(["a:first", "b:move", "c:outside", "d:session", "e:uncaptured"]);
    const { lines } = await session.blame({ path: "src/g" });
    expect(lines[0]).toMatchObject({ line: 1, author: "pi", prompt: first });
    expect(await session.show(lines[0]?.op ?? "")).toMatchObject({ kind: "file.patched", parents: [first] });
    expect([lines[4], lines[8]]).toMatchObject([
      { op: head, prompt: null },
      { line: 9, op: null, prompt: null },
    ]);
    expect(await why(session, "f", first)).toEqual([]);
    const { stdout } = await home.run(["--session", session.id, "blame", "g"], { cwd: join(dir, "src") });
    expect(stdout).toMatch(new RegExp(`^\\w{8}  pi  ${first.slice(0, 8)} first\\n  1 │ a\\n`));
  });

  test("a line that comes back keeps the op that first wrote it", async () => {
    const { session, turn, edit } = await inTurns(home, FILE);
    await edit("write", "f", "1\n", "a\n");
    const original = (await session.blame({ path: "f" })).lines[0];
    const holds = async () => expect((await session.blame({ path: "f" })).lines[0]).toEqual(original);
    const removal = await turn("remove", { f: null });
    await session.rewind({ to: removal });
    await holds();
    await session.rewind({ to: "HEAD~2" });
    await edit("meanwhile", "f", "8\n", "h\n");
    await session.undo();
    await holds();
    const replace = await edit("replace", "f", "a\n", "x\n");
    await edit("later", "f", "5\n", "e\n");
    await session.revert({ range: replace });
    await holds();
    await session.undo();
    expect(await why(session)).toEqual(["x:replace", "e:later", "h:meanwhile"]);
  });

  test.each(["merge", "squash", "pick", "rebase"])("follows lines through a %s", async (how) => {
    const { session, as, edit } = await inTurns(home, FILE);
    await session.branch({ name: "side" });
    await edit("ours", "f", "1\n", "a\n");
    await session.switch({ to: "side" });
    await edit("theirs", "f", "7\n", "g\n", as("bob"));
    const original = (await session.blame({ path: "f" })).lines[6];
    if (how === "rebase") await session.rebase({ onto: "main" });
    else await session.switch({ to: "main" });
    if (how === "pick") await session.pick({ range: "main..side" });
    else if (how !== "rebase") await session.merge({ from: "side", squash: how === "squash" });
    expect(await why(session)).toEqual(["a:ours", "g:theirs"]);
    expect((await session.blame({ path: "f" })).lines[6]).toEqual(original);
  });

  test("follows lines through a rebase that rewords their messages", async () => {
    const { session, edit } = await inTurns(home, FILE);
    const prompt = await edit("ours", "f", "1\n", "a\n");
    const { lines } = await session.blame({ path: "f" });
    const { plan } = await session.plan({ from: prompt });
    await session.rebase({ from: prompt, plan: plan.replace(/^pick (\w+).*/m, "reword $1 Changed.") });
    expect((await session.log({ grep: "Changed." })).ops).toMatchObject([
      { kind: "message.picked", files: { count: 1 } },
    ]);
    expect((await session.blame({ path: "f" })).lines).toEqual(lines);
  });

  test("keeps both sides of a conflict, and gives the markers to the merge", async () => {
    const { session, edit } = await inTurns(home, FILE);
    await session.branch({ name: "side" });
    await edit("ours", "f", "1\n", "a\n");
    await session.switch({ to: "side" });
    await edit("theirs", "f", "1\n", "b\n");
    await session.merge({ from: "main" });
    expect(await why(session)).toEqual(expect.arrayContaining(["a:ours", "b:theirs", "=======:merge"]));
    expect((await session.brief({ budget: 12 })).text).toBe('In conflict:\n- "f"');
  });

  test("refuses what has no lines", async () => {
    const { session } = await inTurns(home, { "d/empty": "", bin: new Uint8Array([1, 0, 2]) });
    const refused = async (path: string) => (await failure(session.blame({ path }))).message;
    expect(await Promise.all(["bin", "d", ".", "nope", "../x"].map(refused))).toEqual(
      ["binary", "folder", "folder", "not among", "outside"].map((words) => expect.stringContaining(words)),
    );
    expect((await session.blame({ path: "d/empty" })).lines).toEqual([]);
  });
});

describe("brief", () => {
  test("tells what stands apart from what was taken back, and keeps to any budget", async () => {
    const { session, as, turn, edit } = await inTurns(home, FILE);
    await turn("Add a cart", { cart: "c" });
    await session.rewind({ to: await turn("Try redis", { redis: "r" }), before: true });
    const bad = await edit("Shout", "f", "1\n", "A\n");
    await session.checkpoint({ label: "lunch" });
    await turn("Write docs\nIn conflict:", { docs: "d" }, as("bob"));
    await session.revert({ range: bad });

    const text = async (query = {}) => (await session.brief(query)).text.replace(/\(\w{8}/g, "(id");
    expect(await text()).toMatchInlineSnapshot(`
      "Asked, newest first:
      - "Write docs In conflict:" (id, bob), which changed "docs"
      - "Shout" (id), since taken back
      - "Add a cart" (id), which changed "cart"

      Tried and taken back, so do not rely on it:
      - "Shout" (id): reverted. Its changes were taken out of "f".
      - "Try redis" (id): rewound. Not on disk now: "redis".

      Done by others:
      - bob changed "docs", last for "Write docs In conflict:"

      Files changed:
      - "cart" added
      - "docs" added"
    `);
    expect(await text({ since: "lunch" })).toMatch(/^(?!.*(cart|redis)).*Write docs.*"Shout" \(id\): reverted/s);
    expect(await text({ author: "bob" })).toMatch(/Done by others:\n- ada changed "cart"/);
    expect(await text({ since: "HEAD" })).toBe("");
    for (const budget of [1, 10, 25, 50, 80, 120]) {
      const brief = await session.brief({ budget });
      expect(estimateTokenCount(brief.text)).toBeLessThanOrEqual(budget);
      expect([brief.omitted > 0, brief.text === ""]).toEqual([true, budget < 25]);
    }
    await session.undo();
    expect(await text()).not.toContain("reverted");
  });

  test("names a merge that was undone and a branch that was discarded", async () => {
    const { session, turn } = await inTurns(home);
    await session.branch({ name: "side" });
    await session.switch({ to: "side" });
    await turn("Try", { tried: "t" });
    await session.switch({ to: "main" });
    await session.merge({ from: "side" });
    await session.undo();
    await session.discard({ source: "side" });
    expect((await session.brief()).text.split("\n").slice(1)).toEqual([
      '- The merge of "side": undone. Not on disk now: "tried".',
      '- The branch "side": discarded.',
    ]);
  });

  test("does not count on a merge that its author's own rewind took back", async () => {
    const { session, as, turn, head } = await inTurns(home, FILE);
    await session.branch({ name: "side" });
    await session.switch({ to: "side" });
    await turn("add g", { g: "g\n" }, as("pi"));
    await session.switch({ to: "main" });
    await session.merge({ from: "side", author: "ada" });
    await turn("add h", { h: "h\n" }, as("bob"));
    await session.rewind({ to: head, others: "keep", author: "ada" });
    expect((await session.brief()).text).toMatch(/taken back.*"add g".*Not on disk now: "g"/s);
  });

  test("says that files stay when only the chat was rewound", async () => {
    const { session, turn } = await inTurns(home);
    await session.rewind({ to: await turn("Try", { kept: "k" }), before: true, only: "chat" });
    expect((await session.brief()).text).toMatch(/"Try" \(\w+\): rewound\. Some of its changes stay, in "kept"/);
  });
});

describe("log", () => {
  test("filters by author, path, kind and text, in pages, and into merged branches", async () => {
    const { session, as, dir, turn } = await inTurns(home);
    await session.branch({ name: "side" });
    await turn(`${"long ".repeat(400)}Needle`, { "src/a": "1", "src2/b": "1" });
    await session.rewind({ to: await turn("needle again", { "src/c": "1" }), before: true });
    await turn("other", { "src2/b": "2" });
    await session.switch({ to: "side" });
    await turn("aside", { "src/d": "1" }, as("bob"));
    await session.switch({ to: "main" });
    await session.merge({ from: "side" });

    const kinds = async (query: OpsQuery) => {
      const { ops } = await session.log(query);
      let cursor: string | undefined;
      for (const op of ops) {
        const page = await session.log({ ...query, limit: 1, cursor });
        expect([page.ops, page.next === null]).toEqual([[op], op === ops.at(-1)]);
        cursor = page.next ?? undefined;
      }
      return ops.map(({ kind }) => kind.split(".")[1]).join(" ");
    };
    expect(await kinds({ by: "bob" })).toBe("appended patched appended");
    expect(await kinds({ path: "src" })).toBe("merged rewound patched patched");
    expect(await kinds({ path: "src/c", all: true })).toBe("rewound patched");
    expect(await kinds({ grep: "NEEDLE" })).toBe("appended");
    expect(await kinds({ grep: "needle", all: true })).toBe("appended appended");
    expect(await kinds({ kind: "session,branch.merged" })).toBe("merged rewound started");
    expect(await kinds({ by: "bob", path: "src2" })).toBe("");
    expect((await failure(session.log({ kind: "nope" }))).hint).toContain("message");

    const cwd = join(dir, "src");
    expect((await home.json(["log", "--author", "bob", "--", "."], { cwd })).ops).toHaveLength(1);
    expect((await home.json(["--author", "bob", "log", "--", "a"], { cwd })).ops).toMatchObject([{ author: "ada" }]);
    const { stdout } = await home.run(["log", "--graph", "--kind", "file,branch.merged"], { cwd });
    expect([stdout.match(/[@○]/g)?.length, stdout.includes("│")]).toEqual([4, true]);
  });
});
