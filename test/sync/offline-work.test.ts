import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { eventually, expectAgreement, guest, machine, meet, opIds, pair, pause, soon } from "./machines.ts";

const homes = [machine(), machine()] as const;
const third = machine();

async function offline(files: Record<string, string | Uint8Array>) {
  const [a, b] = await pair(homes, files);
  await pause(a, b);
  return [a, b] as const;
}

/** Two checkouts that have met after each wrote its own `f`. */
async function conflicted(ours: string | Uint8Array = "ada\n", theirs: string | Uint8Array = "bob\n") {
  const [a, b] = await offline({ f: "base\n", other: "x" });
  write(a.dir, { f: ours });
  write(b.dir, { f: theirs });
  await meet(a, b);
  return [a, b] as const;
}

test("the same typo fixed and the same import added on both sides appear once", async () => {
  const source = (imports: string, word: string, first = 1, last = 2) =>
    `import a from "a";\n${imports}\n// ${word}\n\nconst first = ${first};\n\nconst last = ${last};\n`;
  const [a, b] = await offline({ "m.ts": source("", "teh") });
  write(a.dir, { "m.ts": source('import b from "b";\n', "the", 10) });
  write(b.dir, { "m.ts": source('import b from "b";\n', "the", 1, 20) });
  await meet(a, b);
  expect(read(b.dir, "m.ts")).toBe(source('import b from "b";\n', "the", 10, 20));
  expect((await b.session.status()).conflicts).toEqual([]);
});

test("a file created on both sides is a conflict that holds both texts, unless they are identical", async () => {
  const [a, b] = await offline({});
  write(a.dir, { "notes.md": "from ada\n", "same.md": "same\n" });
  write(b.dir, { "notes.md": "from bob\n", "same.md": "same\n" });
  await meet(a, b);
  expect((await a.session.status()).conflicts).toMatchObject([{ path: "notes.md", sides: 2 }]);
  expect(read(a.dir, "notes.md")).toMatch(/^<{7}.*from ada\n.*^>{7}/ms);
  expect(read(a.dir, "notes.md")).toMatch(/^<{7}.*from bob\n.*^>{7}/ms);
  expect(read(a.dir, "same.md")).toBe("same\n");
});

test("the executable bit from one side and the text from the other both land", async () => {
  const [a, b] = await offline({ "run.sh": "old\n" });
  chmodSync(join(a.dir, "run.sh"), 0o755);
  write(b.dir, { "run.sh": "new\n" });
  await meet(a, b);
  expect(snapshot(a.dir)).toEqual({ "run.sh": "755 new\n" });
  expect(statSync(join(b.dir, "run.sh")).mode & 0o111).toBe(0o111);
});

test.each([
  ["deletes it", (dir: string) => write(dir, { "d/f": null }), []],
  [
    "replaces its folder with a file",
    (dir: string) => [write(dir, { d: null }), write(dir, { d: "file\n" })],
    ["file\n"],
  ],
])("an edit survives, as a conflict, when the other side %s", async (_, change, alsoKept) => {
  const [a, b] = await offline({ "d/f": "old\n", other: "x" });
  change(a.dir);
  write(b.dir, { "d/f": "edited\n" });
  await meet(a, b);
  expect(read(a.dir, "d/f")).toBe("edited\n");
  expect((await a.session.status()).conflicts).not.toEqual([]);
  for (const text of alsoKept) expect(Object.values(snapshot(a.dir)).join()).toContain(text);
});

test("an edit follows the other side's rename", async () => {
  const [a, b] = await offline({ "f.txt": "1\n2\n3\n4\n5\n6\n" });
  write(a.dir, { "f.txt": "A\n2\n3\n4\n5\n6\n" });
  write(b.dir, { "f.txt": null, "r.txt": "1\n2\n3\n4\n5\nB\n" });
  await meet(a, b);
  expect(snapshot(a.dir)).toEqual({ "r.txt": expect.stringContaining("A\n2\n3\n4\n5\nB\n") });
});

test("rewinds to different turns end at the earlier turn's chat and files, with no conflict", async () => {
  const [a, b] = await pair(homes);
  const turns: string[] = [];
  for (const turn of ["1", "2", "3"]) {
    write(a.dir, { f: `${turn}\n`, [`only-${turn}`]: turn });
    turns.push(await say(a.session, `turn ${turn}`));
  }
  await meet(a, b);
  await pause(a, b);
  await a.session.rewind({ to: turns[1] ?? "" });
  await b.session.rewind({ to: turns[0] ?? "" });
  const earlier = snapshot(b.dir);
  await meet(a, b);
  expect(await chat(a.session)).toEqual(["turn 1"]);
  expect(snapshot(a.dir)).toEqual(earlier);
  expect(await a.session.status()).toMatchObject({ conflicts: [], warnings: [] });
});

test("undoing a rewind keeps the message that a peer has appended since", async () => {
  const [a, b] = await pair(homes);
  const first = await say(a.session, "one");
  await say(a.session, "two");
  await a.session.rewind({ to: first });
  await meet(a, b);
  await say(b.session, "from bob");
  await meet(a, b);
  await a.session.undo();
  await meet(a, b);
  expect(await chat(b.session)).toEqual(["one", "two", "from bob"]);
});

test("three sides that change one line give one conflict with three sides, and no nested markers", async () => {
  const [a, b] = await pair(homes, { f: "top\nline\nbottom\n" });
  const c = await guest(third, a.invite, {}, "cy");
  await pause(a, b, c);
  for (const [{ dir }, name] of [
    [a, "ada"],
    [b, "bob"],
    [c, "cy"],
  ] as const)
    write(dir, { f: `top\nby ${name}\nbottom\n` });
  await meet(a, b);
  await c.session.sync();
  await meet(a, b, c);
  const { conflicts } = await b.session.status();
  expect(conflicts).toMatchObject([{ path: "f", sides: 3 }]);
  expect(conflicts[0]?.authors?.toSorted()).toEqual(["ada", "bob", "cy"]);
  const text = read(b.dir, "f");
  expect(text.match(/^(<{7}|>{7})/gm)).toEqual(["<<<<<<<", ">>>>>>>"]);
  expect(text.match(/^by \w+$/gm)?.sort()).toEqual(["by ada", "by bob", "by cy"]);
});

test("once `sync` returns, the peer's log holds every op, the published join included", async () => {
  const [a, b] = await pair(homes);
  for (let round = 0; round < 5; round++) {
    await pause(b);
    await Promise.all([say(a.session, `a${round}`), say(b.session, `b${round}`)]);
    const { head, peers } = await b.session.sync();
    expect(await opIds(a.session)).toContain(head);
    expect(peers).toMatchObject([{ state: "connected", lacks: 0 }]);
  }
});

test("`resolve` with `take` keeps that author's side everywhere", async () => {
  const [a, b] = await conflicted();
  const take = ((await b.session.status()).conflicts[0]?.authors?.indexOf("bob") ?? -1) + 1;
  expect((await failure(b.session.resolve({ path: "f", take: 3 }))).code).toBe("BAD_REQUEST");
  expect(await b.session.resolve({ path: "f", take })).toMatchObject({ conflicts: [], warnings: [] });
  await meet(a, b);
  expect(read(a.dir, "f")).toBe("bob\n");
  expect((await failure(a.session.resolve({ path: "other" }))).code).toBe("NO_CONFLICT");
});

test("`resolve` without `take` keeps the file as it is, and clears away the side that landed beside it", async () => {
  const [a, b] = await conflicted(Buffer.from([0, 1]), Buffer.from([0, 2]));
  const { f, other, ...beside } = snapshot(a.dir);
  expect(Object.keys(beside)).toHaveLength(1);
  await a.session.resolve({ path: "f" });
  await meet(a, b);
  expect(snapshot(b.dir)).toEqual({ f, other });
  expect((await b.session.status()).conflicts).toEqual([]);
});

test("editing the markers away resolves a conflict for everyone, with no command", async () => {
  const [a, b] = await conflicted();
  write(b.dir, { f: "both\n" });
  await soon(() => read(a.dir, "f")).toBe("both\n");
  await eventually(() => expectAgreement(a, b));
  expect((await a.session.status()).conflicts).toEqual([]);
});

test("a rebuild gives every replica the same points again, a join that is still a draft included", async () => {
  const [a, b] = await pair(homes, { f: "1\n2\n3\n4\n5\n" });
  const { lease } = await b.session.lease();
  write(b.dir, { f: "1\n2\n3\n4\nB\n" });
  await a.session.patch({ files: { f: { text: "A\n2\n3\n4\n5\n" } } });
  await b.session.release(lease);
  await soon(() => [read(a.dir, "f"), read(b.dir, "f")]).toEqual(Array(2).fill("A\n2\n3\n4\nB\n"));
  await expectAgreement(a, b);
  const [{ head }, ids] = [await a.session.status(), await opIds(a.session)];
  expect(ids).not.toContain(head);

  for (const { client, session } of [a, b]) {
    expect(await client.verify({ rebuild: true })).toMatchObject({ ok: true, problems: [] });
    expect(await session.status()).toMatchObject({ head, changed: [] });
    expect(await opIds(session)).toEqual(ids);
  }
  write(b.dir, { after: "the rebuild" });
  await meet(b, a);
  expect(await opIds(a.session)).toContain(head);
});
