import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { fileOpsTakenBack, Story } from "./story.ts";
import { nextToInvert } from "./undo-stack.ts";

/** Read one op at a time through a bookmark, as paging does. */
function told(log: MemoryLog, head: string) {
  const steps: [string, boolean, boolean][] = [];
  for (let story = new Story(log.history, head), step = story.next(); step; step = story.next()) {
    steps.push([step.point.id, step.chat, step.files]);
    story = new Story(log.history, JSON.parse(JSON.stringify(story.bookmark())));
  }
  return steps;
}

function twoTurns() {
  const log = new MemoryLog();
  const first = log.say(log.root, "1");
  const edit = log.write(first, { a: "1" });
  return { log, first, edit, second: log.say(edit, "2") };
}

const invert = (log: MemoryLog, kind: "session.undone" | "session.redone", parent: string, inverts: string) =>
  log.add([parent], { kind, body: { inverts } });

test("the story skips what was rewound, has it again after an undo, and skips it after a redo", () => {
  const { log, first, edit, second } = twoTurns();
  const ids = (head: string) => told(log, head).map(([id]) => id);
  const rewound = log.rewind(second, first);
  const undone = invert(log, "session.undone", rewound, rewound);
  const redone = invert(log, "session.redone", undone, undone);
  expect(ids(rewound)).toEqual([rewound, first, log.root]);
  expect(ids(undone)).toEqual([undone, rewound, second, edit, first, log.root]);
  expect(ids(redone)).toEqual([redone, undone, rewound, first, log.root]);
});

test("a partial rewind takes back one half of what it passes", () => {
  const { log, first, edit, second } = twoTurns();
  expect(told(log, log.rewind(second, first, "files")).slice(1, 4)).toEqual([
    [second, true, false],
    [edit, true, false],
    [first, true, true],
  ]);
});

test("a rewind does not take back again what an earlier one took back", () => {
  const { log, first, edit, second } = twoTurns();
  const taken = (head: string) => fileOpsTakenBack(log.history, head, first).map(({ id }) => id);
  expect(taken(second)).toContain(edit);
  const again = log.write(log.rewind(second, first), { a: "2" });
  expect(taken(again)).toContain(again);
  expect(taken(again)).not.toContain(edit);
});

test("undo and redo are stacks, and a new rewind empties the redo stack", () => {
  const { log, first, second } = twoTurns();
  const ops: string[] = [];
  const next = (step: "undo" | "redo") => nextToInvert(log.history, ops.toReversed(), step);
  const take = (step: "undo" | "redo") =>
    ops.push(invert(log, step === "undo" ? "session.undone" : "session.redone", ops.at(-1) ?? "", next(step) ?? ""));
  ops.push(log.rewind(second, first));
  ops.push(log.rewind(ops[0] ?? "", log.root));
  expect([next("undo"), next("redo")]).toEqual([ops[1], undefined]);
  take("undo");
  take("undo");
  expect([next("undo"), next("redo")]).toEqual([undefined, ops[3]]);
  take("redo");
  expect([next("undo"), next("redo")]).toEqual([ops[4], ops[2]]);
  ops.push(log.rewind(ops[4] ?? "", second));
  expect([next("undo"), next("redo")]).toEqual([ops[5], undefined]);
});
