import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { Random } from "../../../../test/support/random.ts";
import { standingsOf, TURNING_KINDS } from "./standing.ts";
import { Story, stillCounts } from "./story.ts";

/** The standing of `ids[start]` up to `ids[end]`, and how many steps it took to find. */
function find(log: MemoryLog, ids: string[], start = 0, end = ids.length) {
  const points = ids.map((id) => log.history.point(id));
  const turns = points.slice(start).filter(({ kind }) => (TURNING_KINDS as string[]).includes(kind));
  const search = standingsOf(log.history, points.slice(start, end), turns);
  for (let steps = 0; ; steps++) {
    const { done, value } = search.next();
    if (done) return { steps, found: Object.fromEntries(value) };
  }
}

test("a rewind takes back what it passed, a partial one only its part, and an undo brings it back", () => {
  const log = new MemoryLog();
  const kept = log.say(log.root, "kept");
  const patch = log.write(kept, { a: "1" });
  const said = log.say(patch, "gone");
  const [whole, files] = [log.rewind(said, kept), log.rewind(said, kept, "files")];
  const before = [kept, patch, said];
  expect(find(log, [...before, whole]).found).toEqual({ [patch]: { rewound: "all" }, [said]: { rewound: "all" } });
  expect(find(log, [...before, files]).found).toEqual({ [patch]: { rewound: "files" } });
  expect(find(log, [...before, whole, log.undo(whole)]).found).toEqual({ [whole]: { undone: true } });
});

test("later rewinds that do not reach a stretch are not walked", () => {
  const log = new MemoryLog();
  const ids = [log.root];
  for (let count = 0; count < 500; count++) ids.push(log.say(ids.at(-1), `${count}`));
  ids.push(log.rewind(ids.at(-1), ids.at(-5)));
  expect(find(log, ids, 0, 50)).toEqual({ steps: 1, found: {} });
});

test.each(Array.from({ length: 40 }, (_, seed) => seed))(
  "any stretch agrees with the head's story, seed %i",
  (seed) => {
    const [log, random] = [new MemoryLog(), new Random(seed)];
    const ids = [log.root];
    for (let step = 0; step < 60; step++) {
      const [head, roll] = [ids.at(-1), random.int(12)];
      if (roll === 0) {
        const sides = [log.say(head, `a${step}`), log.say(head, `b${step}`, { author: "b" })];
        ids.push(...sides, log.join(...sides));
      } else if (roll < 3) {
        ids.push(log.rewind(head, random.pick(ids.slice(-12)), random.pick([undefined, undefined, "chat", "files"])));
        if (random.int(3) === 0) ids.push(log.undo(ids.at(-1)));
      } else ids.push(roll < 6 ? log.write(head, { f: `${step}` }) : log.say(head, `${step}`));
    }
    const story = new Story(log.history, ids.at(-1));
    const standing = new Set();
    for (let step = story.next(); step; step = story.next())
      if (stillCounts(step) && !step.undone) standing.add(step.point.id);
    for (let start = 0; start < ids.length; start += 7) {
      const expected = ids.slice(start, start + 9).filter((id) => !standing.has(id));
      expect(Object.keys(find(log, ids, start, start + 9).found).sort()).toEqual(expected.sort());
    }
  },
);
