import { describe, expect, test } from "vitest";
import { text } from "../support/blocks.ts";
import { chat, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();
const words = (count: number, word = "word") => `${word} `.repeat(count);

test("a range that holds an earlier summary becomes one summary, in its place", async () => {
  const t = await talk("a b c d e");
  await t.session.compact({ range: `${t.ops[1]}..${t.ops[3]}`, summary: "S" });
  await t.holds("a b S e", "a b c d e");
  await t.session.compact({ range: "HEAD~3..HEAD~1", summary: "T" });
  await t.session.compact({ range: "HEAD~1", summary: "U" });
  await t.steps("f");
  await t.holds("a U e f", "a b c d e f");
  expect((await t.session.context()).messages.map(({ summary }) => summary)).toEqual([
    undefined,
    true,
    undefined,
    undefined,
  ]);
  for (let step = 0; step < 3; step++) await t.session.undo();
  await t.holds("a b c d e f");
  await t.session.redo();
  await t.holds("a b S e f", "a b c d e f");
});

test("`HEAD` alone is the last message, whatever op came after it", async () => {
  const t = await talk("a b c");
  await t.session.drop({ range: "HEAD" });
  await t.session.drop({ range: "HEAD" });
  await t.holds("a", "a b c");
  expect((await t.session.show(t.ops[2])).content).toEqual([text("c")]);
});

test("a range that is empty, backwards or gone is refused", async () => {
  const t = await talk("a b c");
  await t.session.drop({ range: t.ops[1] });
  for (const range of ["HEAD..HEAD", "HEAD..HEAD~1", t.ops[1], `..${t.ops[1]}`])
    await refusal(t, "BAD_RANGE", () => t.session.drop({ range }));
  await refusal(t, "UNKNOWN_REF", () => t.session.compact({ range: "HEAD~9.." }));
  for (const body of [{}, { range: "..", to: 5 }, { to: 5, summary: "S" }, { range: "..", summary: " " }])
    await refusal(t, "BAD_REQUEST", () => t.session.compact(body));
});

test("of several drops that name one head, one is made", async () => {
  const t = await talk("a b c d");
  const outcomes = await Promise.allSettled(t.ops.map((range) => t.session.drop({ range, ifHead: t.ops[3] })));
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});

test("the digest has the requests, the conclusions, the files touched and the commands that failed", async () => {
  const t = await talk();
  await say(t.session, "Fix the login bug");
  await t.add("assistant", text("Let me look."));
  await t.use("1", "read", { path: "auth.ts" }, words(3000));
  await t.use("2", "bash", { command: "npm test" }, `${words(500)}2 tests failed`, true);
  write(t.dir, { "login.ts": "fixed" });
  await t.add("assistant", text("The token had expired."));
  const { tokens, ranges } = await t.session.compact({ range: ".." });
  const [digest] = await chat(t.session);
  expect(digest).toBe(ranges[0].summary);
  expect(digest).toMatch(
    /Requests:\n- Fix the login bug\n\nConclusions:\n- The token had expired.\n\nFiles changed:\n- login.ts\n/,
  );
  expect(digest).toMatch(/Failed:\n- bash.*npm test.*2 tests failed\n\nFiles read:\n- auth.ts/);
  expect(tokens.after).toBeLessThan(tokens.before / 10);
});

test("stats add up, by kind and by message", async () => {
  const t = await talk();
  await t.add("system", text("Be brief."));
  await t.session.pin({ ref: await say(t.session, "Read it") });
  await t.use("1", "read", { path: "f" }, words(1000));
  await say(t.session, "Thanks");
  const { tokens, kinds, messages } = await t.session.stats();
  for (const rows of [kinds, messages]) expect(rows.reduce((sum, row) => sum + row.tokens, 0)).toBe(tokens);
  expect(kinds[0].name).toBe("results of read");
  expect(messages.map(({ turn }) => turn)).toEqual([1, 1, 1, 1, 2]);
  expect(messages.map(({ pinned }) => pinned)).toEqual([false, true, false, false, false]);
});

describe("compacting to a number of tokens", () => {
  async function long() {
    const t = await talk();
    await t.add("system", text("Be brief."));
    const request = await say(t.session, words(300, "request"));
    const units = [
      ["bash", { command: "ls" }, words(1200)],
      ["bash", { command: "oops" }, words(1000), true],
      ["read", { path: "f" }, words(1000)],
      ["bash", { command: "make" }, words(3000)],
      ["read", { path: "f" }, words(50)],
    ];
    for (const [index, unit] of units.entries()) {
      await t.use(`${index}`, ...unit);
      await t.add("assistant", text(`note ${index}`));
    }
    await say(t.session, "latest");
    return Object.assign(t, { request, total: (await t.session.stats()).tokens });
  }

  test("takes the cheapest first, and a dry run changes nothing", async () => {
    const t = await long();
    const before = await t.session.log({ all: true });
    const reasons = async (saving: number) =>
      (await t.session.compact({ to: t.total - saving, dryRun: true })).ranges.map(({ reason }) => reason);
    expect(await reasons(0)).toEqual([]);
    expect(await reasons(500)).toEqual(["superseded reads"]);
    expect(await reasons(1300)).toEqual(["dead ends", "superseded reads"]);
    expect(await reasons(3500)).toEqual(["dead ends", "superseded reads", "huge tool output"]);
    expect(await t.session.log({ all: true })).toEqual(before);
  });

  test("reaches its target as the dry run said, and is undone as one", async () => {
    const t = await long();
    const whole = await chat(t.session);
    const dry = await t.session.compact({ to: 2500, dryRun: true });
    const done = await t.session.compact({ to: 2500 });
    expect({ ...done, op: null }).toEqual(dry);
    expect(done.ranges.length).toBeGreaterThan(1);
    expect((await t.session.stats()).tokens).toBe(done.tokens.after);
    expect(done.tokens.after).toBeLessThanOrEqual(2500);
    await t.expectValid();
    await t.session.undo();
    expect(await chat(t.session)).toEqual(whole);
  });

  test("keeps system, pinned and recent messages, and says when that is too much", async () => {
    const t = await long();
    await t.session.pin({ ref: t.request });
    expect((await t.session.compact({ to: 10 })).warnings).toEqual([expect.stringContaining("remain")]);
    expect(await chat(t.session)).toEqual([
      "Be brief.",
      words(300, "request"),
      expect.stringMatching(/^Summary/),
      "note 4",
      "latest",
    ]);
    await t.session.unpin({ ref: t.request });
    await t.session.compact({ to: 10 });
    expect(await chat(t.session)).not.toContain(words(300, "request"));
  });
});
