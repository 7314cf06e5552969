import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { flagsOf } from "./flags.ts";

/** Four messages, and a summary of the second and third. */
function summarised() {
  const log = new MemoryLog();
  const one = log.say(log.root, "1");
  const two = log.say(one, "2");
  const three = log.say(two, "3");
  const four = log.say(three, "4");
  const drop = (parent: string, message: string) =>
    log.add([parent], { kind: "context.dropped", body: { removed: [{ message }] } });
  const compact = (text: string) => {
    const message = { role: "user" as const, content: [{ type: "text" as const, text }] };
    const body = { message, added: [{ position: two }], removed: [{ message: two }, { message: three }] };
    return log.add([four], { kind: "context.compacted", body });
  };
  const flagged = (...heads: string[]) =>
    flagsOf(log.history, log.history.point(log.join(...heads))).summariesOfRemoved;
  return { log, one, two, three, four, summary: compact("2 and 3"), drop, compact, flagged };
}

test("a summary of messages that were rewound or dropped meanwhile is kept and flagged", () => {
  const { log, one, two, three, four, summary, drop, flagged } = summarised();
  expect(log.chat(log.join(summary, log.rewind(four, one)))).toEqual(["1", "context.compacted"]);
  for (const removal of [log.rewind(four, one), log.rewind(four, two), drop(four, three)])
    expect(flagged(log.say(summary, "later"), removal)).toEqual([summary]);
});

test("a summary is not flagged for other messages, for a removal that was undone, or for another summary", () => {
  const { log, one, two, three, four, summary, drop, compact, flagged } = summarised();
  const harmless = [
    log.rewind(four, three),
    log.rewind(four, one, "files"),
    drop(four, one),
    log.undo(drop(four, two)),
  ];
  for (const other of [...harmless, compact("the same")]) expect(flagged(summary, other)).toEqual([]);
});

test("a summary is flagged only while it stands, and only where it first meets the removal", () => {
  const { log, two, four, summary, drop, flagged } = summarised();
  const dropped = drop(four, two);
  expect(flagged(log.undo(summary), dropped)).toEqual([]);
  expect(flagged(log.join(summary, dropped), log.say(four, "unaware"))).toEqual([]);
});
