import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { lines } from "../../../../test/support/sides.ts";
import { Story } from "../log/story.ts";
import { flagsOf } from "./flags.ts";

/** Three turns, each of which rewrites the first line of `f`. */
function threeTurns() {
  const log = new MemoryLog();
  const turn = (parent: string, name: string) => log.say(log.write(parent, { f: lines(`${name} - end`) }), name);
  const one = turn(log.root, "1");
  const two = turn(one, "2");
  const state = (id: string) => ({
    chat: log.chat(id),
    files: log.files(id),
    ...flagsOf(log.history, log.history.point(id)),
  });
  return { log, one, two, three: turn(two, "3"), state };
}

const CALM = { builtOnRewound: [], summariesOfRemoved: [], rewindsDisagree: false };
const b = { author: "b" };

test("of rewinds along one line, the earliest target wins for chat and files", () => {
  const { log, one, two, three, state } = threeTurns();
  const rewinds = [two, one, three].map((to) => log.rewind(three, to));
  expect(state(log.join(...rewinds))).toEqual({ chat: ["1"], files: { f: lines("1 - end") }, ...CALM });
});

test("work after the overruled rewind is merged onto the winner, and its messages are flagged", () => {
  const { log, one, two, three, state } = threeTurns();
  const said = log.say(log.write(log.rewind(three, two), { f: lines("2 - END") }), "later");
  expect(state(log.join(said, log.rewind(three, one)))).toEqual({
    chat: ["1", "later"],
    files: { f: lines("1 - END") },
    ...CALM,
    builtOnRewound: [said],
  });
});

test("an overruled rewind stays overruled in a criss-cross", () => {
  const { log, one, two, three } = threeTurns();
  const [near, far] = [log.rewind(three, two), log.rewind(three, one)];
  const edited = log.write(log.join(log.say(near, "a"), far), { f: lines("new - end") });
  const other = log.write(log.join(near, log.say(far, "b")), { f: lines("1 - END") });
  expect(log.files(log.join(edited, other))).toEqual({ f: lines("new - END") });
});

test("a rewind is not overruled by one that had not seen what it took back", () => {
  const { log, one, two, three } = threeTurns();
  const added = log.write(three, { g: "unwanted" });
  const join = log.join(log.rewind(added, two), log.join(added, log.rewind(three, one)));
  expect(log.files(join).g).toBeUndefined();
});

test("a rewind that was undone overrules nothing", () => {
  const { log, one, two, three, state } = threeTurns();
  const undone = log.undo(log.rewind(three, one));
  expect(state(log.join(undone, log.rewind(three, two, undefined, b))).files).toEqual({ f: lines("2 - end") });
});

test("rewinds to one target agree", () => {
  const { log, one, three, state } = threeTurns();
  const join = log.join(log.rewind(three, one), log.rewind(three, one, undefined, b));
  expect(state(join)).toEqual({ chat: ["1"], files: { f: lines("1 - end") }, ...CALM });
});

test("rewinds of different halves, or off one line, are flagged", () => {
  const { log, one, two, three, state } = threeTurns();
  expect(state(log.join(log.rewind(three, one, "chat"), log.rewind(three, two, "files")))).toMatchObject({
    chat: ["1"],
    files: { f: lines("2 - end") },
    rewindsDisagree: true,
  });
  const back = log.rewind(three, two);
  expect(state(log.join(log.rewind(back, three), log.rewind(back, one))).rewindsDisagree).toBe(true);
});

test("a rewind keeps the work that it had not seen, and flags its messages", () => {
  const { log, one, three, state } = threeTurns();
  const said = log.say(log.write(three, { f: lines("3 - END") }), "unaware", b);
  expect(state(log.join(log.rewind(three, one), said))).toEqual({
    chat: ["1", "unaware"],
    files: { f: lines("1 - END") },
    ...CALM,
    builtOnRewound: [said],
  });
});

test("a message is not flagged for a rewind that was undone, or that took back nothing it had seen", () => {
  const { log, one, three, state } = threeTurns();
  const said = log.say(three, "unaware", b);
  expect(state(log.join(log.undo(log.rewind(three, one)), said))).toMatchObject({
    chat: ["1", "2", "3", "unaware"],
    ...CALM,
  });
  expect(state(log.join(log.rewind(log.say(three, "own"), three), said))).toMatchObject(CALM);
});

test("the story of a join tells each side once, and marks what a rewind took back though another side leads to it", () => {
  const { log, one, two, three } = threeTurns();
  const said = log.say(three, "unaware", b);
  const told: [string, boolean][] = [];
  let story = new Story(log.history, log.join(log.rewind(three, one), said));
  for (let step = story.next(); step; step = story.next()) {
    if (step.point.kind === "message.appended") told.push([step.point.id, step.chat]);
    story = new Story(log.history, story.bookmark());
  }
  expect(told).toEqual([
    [said, true],
    [three, false],
    [two, false],
    [one, true],
  ]);
});

test("the story agrees with the conversation, however long the other side has worked", () => {
  for (const [ours, theirs] of [
    [0, 5],
    [5, 0],
    [3, 3],
  ] as const) {
    const { log, one, three } = threeTurns();
    const talk = (from: string, count: number, author: string) =>
      Array.from({ length: count }).reduce<string>((parent) => log.say(parent, author, { author }), from);
    const join = log.join(talk(log.rewind(talk(three, ours, "a"), one), ours, "a"), talk(three, theirs + 1, "b"));
    let counted = 0;
    for (let story = new Story(log.history, join), step = story.next(); step; step = story.next())
      if (step.point.kind === "message.appended" && step.chat) counted++;
    expect(counted).toBe(log.chat(join).length);
  }
});
