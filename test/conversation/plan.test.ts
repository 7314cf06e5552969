import { expect, test } from "vitest";
import { call, result, text } from "../support/blocks.ts";
import { chat } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

/** The drafted plan with its lines replaced. In `script`, a number stands for the id on that line of the draft. */
async function edited({ session }, from: string, script: string) {
  const { plan } = await session.plan({ from });
  const ids = [...plan.matchAll(/^pick (\w+)/gm)].map(([, id]) => id);
  return `${script.replace(/\b\d\b/g, (line) => ids[line - 1]).replaceAll("; ", "\n")}\n${plan.replace(/^pick.*\n/gm, "")}`;
}

test("a draft has a line with a token count for each unit, and changes nothing as it is", async () => {
  const t = await talk("a b");
  await t.use("1", "bash", {}, "out");
  const { plan, head } = await t.session.plan({ from: "HEAD~4" });
  expect(plan.match(/^pick \w{12} +# +\d+ tokens.*/gm)).toEqual([
    expect.stringMatching(/user: a$/),
    expect.stringMatching(/user: b$/),
    expect.stringContaining("assistant (+1)"),
  ]);
  expect(await t.session.rebase({ plan })).toMatchObject({ op: head, warnings: ["The plan changes nothing."] });
});

test.each([
  ["drop", "pick 1; drop 2; pick 3", "a b d", ["a", "ab", "abd"]],
  ["a missing line", "p 1; p 2", "a b c", ["a", "ab", "abc"]],
  ["reordering", "pick 3; pick 1; pick 2", "a d b c", ["a", "ad", "abd", "abcd"]],
  ["reword", "reword 1 B; pick 2; r 3; > D; > E", "a B c D\nE", ["a", "ab", "abc", "abcd"]],
  ["squash", "pick 1; squash 2; pick 3", "a b\n\nc d", ["a", "abc", "abcd"]],
  ["squash with text, past a drop", "pick 1; d 2; s 3 S", "a S", ["a", "abd"]],
  ["dropping everything", "drop 1; drop 2; drop 3", "a", ["a"]],
])("%s moves files with their messages, and is undone and redone", async (_, script, messages, files) => {
  const t = await talk("a b c d");
  await t.session.rebase({ plan: await edited(t, "HEAD~3", script) });
  const last = [...files.at(-1)].join(" ");
  await t.holds(messages, last);
  expect(await t.filesByMessage()).toEqual(files);
  await t.session.undo();
  await t.holds("a b c d");
  await t.session.redo();
  await t.holds(messages, last);
});

test("messages and edits that came after the draft are kept", async () => {
  const t = await talk("a b c");
  const plan = await edited(t, "HEAD~3", "pick 3; pick 1");
  await t.steps("late");
  write(t.dir, { draft: "uncaptured" });
  await t.session.rebase({ plan });
  await t.holds("c a late", "c a late draft");
});

test("a bad plan is refused by line, and changes nothing", async () => {
  const t = await talk("a b c");
  const bad = [
    "pick 1; edit 2",
    "pick 1; pick 1",
    "pick 1; pick",
    "pick 1; pick nothing",
    "pick 1; reword 2",
    "pick 1; > text",
    "drop 1; squash 2",
    `pick 1; pick ${t.ops[0]}`,
  ];
  for (const script of bad) {
    const plan = await edited(t, "HEAD~2", script);
    expect((await refusal(t, "BAD_PLAN", () => t.session.rebase({ plan }))).message).toMatch(/^Line 2 /);
  }
  await refusal(t, "BAD_PLAN", () => t.session.rebase({ plan: "# nothing\n" }));
});

test("a plan written by hand may have CRLF, and names a unit by any of its messages", async () => {
  const t = await talk("a");
  const [, answer] = await t.use("1", "bash", {}, "out");
  const [b] = await t.steps("b");
  await t.session.rebase({ plan: `pick ${b}\r\ndrop ${answer}\r\n` });
  await t.holds("a b");
});

test("a reworded reply keeps its calls, and a squashed one becomes a digest", async () => {
  const t = await talk("a");
  await t.add("assistant", text("old"), call("1"));
  await t.add("tool", result("1", "no such file", true));
  await t.session.rebase({ plan: await edited(t, "HEAD~3", "pick 1; reword 2 new") });
  expect(await chat(t.session)).toEqual(["a", "newtool-call", "tool-result"]);
  await t.expectValid();
  await t.session.rebase({ plan: await edited(t, "HEAD~3", "pick 1; squash 2") });
  expect(await chat(t.session)).toEqual([expect.stringMatching(/Requests:\n- a.*no such file/s)]);
});

test("swapping two edits of one line conflicts only at the point between them", async () => {
  const t = await talk("a", { f: "0\n" });
  await t.edit("b", { f: "1\n" });
  await t.edit("c", { f: "2\n" });
  await t.session.rebase({ plan: await edited(t, "HEAD~2", "pick 2; pick 1") });
  await t.holds("a c b", "a f");
  expect(read(t.dir, "f")).toBe("2\n");
  const { conflicts } = await t.session.rebase({ plan: await edited(t, "HEAD~2", "pick 1") });
  expect(conflicts).toMatchObject([{ path: "f" }]);
});

test("a plan from a branch that has moved on covers this branch's own work, and loses none of the other's", async () => {
  const t = await talk("a");
  await t.fork("side", "x y");
  await t.on("main", "m");
  await t.on("side");
  await t.session.rebase({ plan: await edited(t, "main", "drop 1; pick 2") });
  await t.holds("a y");
  await t.on("main");
  await t.session.merge({ from: "side" });
  await t.holds("a m y");
});

test("changes from before a checkpoint stay when the plan starts there", async () => {
  const t = await talk("a");
  write(t.dir, { kept: "" });
  await t.session.checkpoint({ label: "v1" });
  await t.steps("b c");
  await t.session.rebase({ plan: await edited(t, "v1", "pick 2") });
  await t.holds("a c", "a c kept");
});
