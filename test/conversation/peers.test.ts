import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { machine, meet, pair, pause } from "../sync/machines.ts";
import { Talk } from "./talk.ts";

const homes = [machine(), machine()] as const;

test.each([
  [["S", "c"], [expect.stringMatching(/summary \w+ by ada was kept/)], false],
  [["S", "c"], [], true],
])(
  "a summary of a message that a peer dropped is kept, and flagged unless that was undone",
  async (messages, warnings, undone) => {
    const [a, b] = await pair(homes);
    for (const words of ["a", "b", "c"]) await say(a.session, words);
    await meet(a, b);
    await pause(b, a);
    await a.session.compact({ range: "..HEAD~1", summary: "S" });
    await b.session.drop({ range: "HEAD~1" });
    if (undone) await b.session.undo();
    await meet(a, b);
    // A message that is restored has a new entry, which the summary's author had not seen.
    expect(await chat(b.session)).toEqual(undone ? messages.toSpliced(1, 0, "b") : messages);
    expect((await b.session.status()).warnings).toEqual(warnings);
  },
);

test("a plan, a pick and a rebase meet concurrent work, survive a rebuild, and are undone on both", async () => {
  const [a, b] = await pair(homes);
  const [ada, bob] = [new Talk(a.session, a.dir), new Talk(b.session, b.dir)];
  await ada.fork("side", "x y");
  await ada.on("main");
  const [p, q, r] = await ada.steps("p q r");
  await ada.on("side");
  await a.session.rebase({ onto: "main" });
  await ada.on("main");
  await meet(a, b);
  await pause(b, a);
  await a.session.rebase({ plan: `pick ${p}\npick ${r}\ndrop ${q}` });
  await a.session.pick({ range: "side" });
  await bob.steps("z");
  await meet(a, b);
  await bob.holds("p r y z");
  for (const { client } of [a, b]) expect((await client.verify({ rebuild: true })).ok).toBe(true);
  await a.session.undo();
  await a.session.undo();
  await meet(a, b);
  await bob.holds("p q r z");
  expect(await chat(b.session, "side")).toEqual(["p", "q", "r", "x", "y"]);
});
