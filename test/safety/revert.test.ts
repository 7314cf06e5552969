import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionClient } from "@respool/client";
import { afterAll, describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";

const home = new TestHome(undefined, afterAll);

async function begin(text = "1\n2\n3\n4\n") {
  const started = await home.start({ "f.txt": text });
  const { dir, client, id } = started;
  const read = (path = "f.txt") => readFileSync(join(dir, path), "utf8");
  /** One turn of an author's, which changes `f.txt`. Gives its prompt. */
  const turn = async (author: string, prompt: string, from: string, to: string, session = id) => {
    const own = client.session(session, { author, cwd: dir });
    const { op } = await own.append({ role: "user", content: prompt });
    write(dir, { "f.txt": read().replace(from, to) });
    await own.append({ role: "assistant", content: `Did ${prompt}` });
    return op;
  };
  return { ...started, read, turn };
}

async function said(session: SessionClient) {
  return (await session.context()).messages.map(({ content: [block] }) => (block?.type === "text" ? block.text : ""));
}

describe("revert", () => {
  test("takes back one turn from the middle, keeps the lines beside it, leaves a note, and can be undone", async () => {
    const { session, read, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    const middle = await turn("a", "second", "2\n", "two\n");
    await turn("a", "third", "3\n", "three\n");
    expect(await session.revert({ range: middle, dryRun: true })).toMatchObject({ changed: [{ path: "f.txt" }] });
    expect(read()).toBe("one\ntwo\nthree\n4\n");
    expect(await session.revert({ range: middle })).toMatchObject({ conflicts: [], warnings: [] });
    expect(read()).toBe("one\n2\nthree\n4\n");
    expect((await said(session)).slice(-2)).toEqual([
      "Did third",
      expect.stringMatching(/Reverted.*"second".*f\.txt/s),
    ]);
    expect(await session.revert({ range: middle })).toMatchObject({
      changed: [],
      warnings: [expect.stringContaining("Nothing")],
    });
    await session.undo();
    expect([read(), (await said(session)).at(-1)]).toEqual(["one\ntwo\nthree\n4\n", "Did third"]);
    await session.revert({ range: "HEAD~4..HEAD" });
    expect(read()).toBe("one\n2\n3\n4\n");
  });

  test("an overlap is a conflict that holds both, and a new file that another has edited stays", async () => {
    const { session, read, turn, dir } = await begin();
    const first = await turn("a", "first", "2\n", "two\n");
    write(dir, { "new.txt": "a\n" });
    await session.checkpoint({ author: "a" });
    await turn("b", "second", "two\n", "TWO\n");
    write(dir, { "new.txt": "a\nb\n" });
    const { conflicts } = await session.revert({ range: first, author: "b" });
    expect(conflicts.map(({ path }) => path)).toEqual(["f.txt", "new.txt"]);
    expect([read(), read("new.txt")]).toEqual([expect.stringMatching(/^1\n<{7}.*(TWO.*2|2.*TWO).*3\n4\n$/s), "a\nb\n"]);
  });

  test("keeps what was edited by hand during the turn, and follows a rename", async () => {
    const { session, read, dir } = await begin("1\n2\n3\n4\n5\n6\n7\n8\n");
    const { op } = await session.append({ role: "user", content: "Ask" });
    write(dir, { "hand.txt": "mine" });
    const { lease } = await session.lease({ author: "a" });
    write(dir, { "f.txt": read().replace("2", "two") });
    await session.release(lease);
    await session.append({ role: "user", content: "Rename it" });
    await session.patch({ files: { "f.txt": null, "g.txt": { text: read() } } });
    await session.revert({ range: op });
    expect([read("hand.txt"), read("g.txt")]).toEqual(["mine", "1\n2\n3\n4\n5\n6\n7\n8\n"]);
  });

  test("reaches a turn, a range or an author inside a merged branch, and a whole merge", async () => {
    const { session, read, turn } = await begin();
    await session.branch({ name: "side" });
    await session.switch({ to: "side" });
    await turn("a", "first", "1\n", "one\n");
    const second = await turn("b", "second", "2\n", "two\n");
    await turn("a", "third", "3\n", "three\n");
    await session.switch({ to: "main" });
    const { op: merge } = await session.merge({ from: "side" });
    await turn("c", "fourth", "4\n", "four\n");
    for (const [request, text] of [
      [{ range: second }, "one\n2\nthree\nfour\n"],
      [{ range: "HEAD~6..HEAD~4" }, "one\n2\nthree\nfour\n"],
      [{ by: "a" }, "1\ntwo\n3\nfour\n"],
      [{ range: merge }, "1\n2\n3\nfour\n"],
    ] as const) {
      await session.revert(request);
      expect(read()).toBe(text);
      await session.undo();
    }
  });

  test("leaves rewound work alone, and names what is wrong with a bad request", async () => {
    const { session, read, turn, head } = await begin();
    await turn("a", "first", "1\n", "one\n");
    await session.rewind({ to: head });
    await turn("b", "again", "1\n", "one\n");
    expect(await session.revert({ by: "a" })).toMatchObject({ reverts: [], changed: [] });
    expect(read()).toBe("one\n2\n3\n4\n");
    await expect(session.revert({})).rejects.toMatchObject({ code: "BAD_REQUEST" });
    await expect(session.revert({ range: head })).rejects.toMatchObject({ code: "BAD_RANGE" });
  });

  test("a revert is no part of the turn that came before it", async () => {
    const { session, read, turn } = await begin();
    const first = await turn("a", "first", "1\n", "one\n");
    const second = await turn("a", "second", "3\n", "three\n");
    await session.revert({ range: first, author: "a" });
    await session.revert({ range: second, author: "a" });
    expect(read()).toBe("1\n2\n3\n4\n");
  });

  test("reads HEAD before it captures, and a dry run counts uncaptured work too", async () => {
    const { session, read, turn, dir } = await begin();
    await turn("a", "first", "1\n", "one\n");
    write(dir, { "hand.txt": "mine" });
    await session.revert({ range: "HEAD", author: "b" });
    expect([read(), read("hand.txt")]).toEqual(["1\n2\n3\n4\n", "mine"]);

    write(dir, { "new.txt": "new" });
    const expected = { changed: [{ path: "new.txt" }] };
    expect(await session.revert({ by: "c", author: "c", dryRun: true })).toMatchObject(expected);
    expect(await session.revert({ by: "c", author: "c" })).toMatchObject({
      ...expected,
      reverts: [expect.any(String)],
    });
  });

  test("of a merge keeps a line that both sides wrote, and is made only once", async () => {
    const { session, read, turn } = await begin();
    await session.branch({ name: "side" });
    await turn("a", "here", "1\n", "one\n");
    await session.switch({ to: "side" });
    await turn("b", "there", "1\n2\n3\n4\n", "one\n2\n3\nfour\n");
    await session.switch({ to: "main" });
    const { op } = await session.merge({ from: "side" });
    await session.revert({ range: op });
    expect(read()).toBe("one\n2\n3\n4\n");
    await turn("a", "again", "4\n", "four\n");
    await session.revert({ range: op });
    expect(read()).toBe("one\n2\n3\nfour\n");
  });

  test("refuses an op that stands for no turn", async () => {
    const { session, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    const { op } = await session.rewind({ to: await turn("a", "second", "2\n", "two\n"), before: true });
    await expect(session.revert({ range: op ?? "" })).rejects.toMatchObject({ code: "BAD_RANGE" });
  });

  test("finds a turn that was rebased by the id that it had before", async () => {
    const { session, read, turn } = await begin();
    await session.branch({ name: "side" });
    await turn("c", "here", "4\n", "four\n");
    await session.switch({ to: "side" });
    const first = await turn("a", "first", "1\n", "one\n");
    await turn("a", "second", "2\n", "two\n");
    await session.rebase({ onto: "main" });
    await session.revert({ range: first });
    expect(read()).toBe("1\ntwo\n3\nfour\n");
  });

  test("warns where a rebase has put one author's lines under another's name", async () => {
    const { session, read, turn, dir, head } = await begin();
    await session.branch({ name: "side" });
    await turn("c", "here", "4\n", "four\n");
    await session.switch({ to: "side" });
    write(dir, { "f.txt": read().replace("1", "one") });
    await session.checkpoint({ author: "b" });
    await turn("a", "there", "2\n", "2\n");
    await session.rebase({ onto: "main" });
    const warned = { warnings: expect.arrayContaining([expect.stringMatching(/rebase.*by b.*to a/)]) };
    for (const by of "ab") expect(await session.revert({ by, dryRun: true })).toMatchObject(warned);
    expect(await session.rewind({ to: head, others: "keep", author: "a", dryRun: true })).toMatchObject(warned);
    expect(await session.revert({ by: "c", dryRun: true })).toMatchObject({ warnings: [] });
  });

  test.each([1, 2, 3, 4, 5])("of three authors' lines in any order, takes out just one's, seed %i", async (seed) => {
    const { session, read, dir } = await begin("start\n");
    const random = new Random(seed);
    const lines = ["start\n"];
    for (let step = 0; step < 20; step++) {
      const author = "abc".charAt(random.int(3));
      lines.splice(random.int(lines.length + 1), 0, `${author} ${step}\n`);
      write(dir, { "f.txt": lines.join("") });
      await session.checkpoint({ author });
    }
    expect((await session.revert({ by: "b" })).conflicts).toEqual([]);
    expect(read()).toBe(lines.filter((line) => !line.startsWith("b")).join(""));
  });
});

describe("rewind --keep-others", () => {
  test.each(["one session", "two sessions"])("in %s, only this author's lines go back", async (sessions) => {
    const { client, id, dir, head, read, turn } = await begin();
    const other = sessions === "one session" ? id : (await client.init({ dir })).session;
    await turn("a", "first", "4\n", "4\nby a\n");
    await turn("b", "second", "by a\n", "by a\nby b\n", other);
    await turn("a", "third", "1\n", "one\n");
    await turn("b", "fourth", "2\n", "two\n", other);
    const rewind = ["rewind", head, "--keep-others", "--session", id, "--author", "a"];
    expect(await home.json(rewind, { cwd: dir })).toMatchObject({ authors: ["a"], conflicts: [] });
    expect(read()).toBe("1\ntwo\n3\n4\nby b\n");
    expect(await said(client.session(other))).toEqual(["second", "Did second", "fourth", "Did fourth"]);
    expect(await said(client.session(id))).not.toContain("first");

    await client.session(id).undo({ author: "a" });
    expect(read()).toBe("one\ntwo\n3\n4\nby a\nby b\n");
    await client.session(id).redo({ author: "a" });
    await client.session(other).rewind({ to: other === id ? head : "HEAD~3", others: "keep", author: "b" });
    expect(read()).toBe("1\n2\n3\n4\n");
  });

  test("tells two sessions of one name apart, and takes back uncaptured work", async () => {
    const { client, session, dir, head, read, turn } = await begin();
    await turn("agent", "first", "1\n", "one\n");
    await turn("agent", "second", "2\n", "two\n", (await client.init({ dir })).session);
    write(dir, { "f.txt": read().replace("3", "three") });
    await expect(session.rewind({ to: head, author: "agent" })).rejects.toMatchObject({
      code: "OTHERS_WORK",
      hint: expect.stringContaining("--keep-others"),
    });
    await session.rewind({ to: head, others: "keep", author: "agent" });
    expect(read()).toBe("1\ntwo\n3\n4\n");
  });

  test("brings back another's messages that this author had summarised", async () => {
    const { session, head, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    await turn("b", "second", "3\n", "three\n");
    await session.compact({ range: "HEAD~4..HEAD", summary: "Both", author: "a" });
    await session.rewind({ to: head, others: "keep", author: "a" });
    expect(await said(session)).toEqual(["second", "Did second"]);
  });

  test("keeps another's messages under this author's summary, though they changed no file", async () => {
    const { session, head, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    await turn("b", "second", "3\n", "3\n");
    await session.compact({ range: "HEAD~4..HEAD", summary: "Both", author: "a" });
    await session.rewind({ to: head, others: "keep", author: "a" });
    expect(await said(session)).toEqual(["second", "Did second"]);
  });

  test("takes back a merge's messages with its files, and they are not taken back twice", async () => {
    const { session, head, read, turn } = await begin();
    await session.branch({ name: "side" });
    await session.switch({ to: "side" });
    await turn("b", "there", "1\n", "one\n");
    await session.switch({ to: "main" });
    await turn("c", "here", "4\n", "four\n");
    await session.merge({ from: "side", author: "a" });
    await session.rewind({ to: head, others: "keep", author: "a" });
    expect([read(), await said(session)]).toEqual(["1\n2\n3\nfour\n", ["here", "Did here"]]);
    await turn("c", "again", "1\n", "one\n");
    await session.revert({ by: "b" });
    expect(read()).toBe("one\n2\n3\nfour\n");
  });

  test("a second time is not troubled by what the first took back", async () => {
    const { session, head, read, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    await turn("b", "second", "4\n", "four\n");
    await session.rewind({ to: head, others: "keep", author: "a" });
    await turn("b", "third", "1\n", "one\n");
    await turn("a", "fourth", "3\n", "three\n");
    expect((await session.rewind({ to: head, others: "keep", author: "a" })).conflicts).toEqual([]);
    expect(read()).toBe("one\n2\n3\nfour\n");
  });

  test("is a plain rewind where nobody else has worked, and is refused where only others have", async () => {
    const { session, head, turn } = await begin();
    await turn("a", "first", "1\n", "one\n");
    await expect(session.rewind({ to: head, others: "keep", author: "b" })).rejects.toThrow(/b has no work.*by a/);
    const { op } = await session.rewind({ to: head, others: "keep", author: "a" });
    expect(await session.show(op ?? "")).toMatchObject({ kind: "session.rewound" });
  });
});
