import * as respool from "@respool/engine";
import { expect } from "vitest";
import type { Seen, Talker } from "./talker.ts";

/** Makes one change and checks it against the state before. True if it is one that `undo` takes back. */
type Rewrite = (talker: Talker) => Promise<boolean>;

const keys = (chat: Seen[]) => chat.map(({ key }) => key);
const said = (text: string) => JSON.stringify([{ type: "text", text }]);

/** The units of a conversation, by the test's own record of which messages belong to one reply. */
function units(chat: Seen[]) {
  const all: Seen[][] = [];
  for (let start = 0, end = 1; start < chat.length; start = end++) {
    for (let at = start; at < end; at++)
      end = Math.max(end, 1 + chat.findLastIndex(({ unit }) => unit === chat[at].unit));
    all.push(chat.slice(start, end));
  }
  return all;
}

/** A random range, and what it must widen to. */
function someRange({ random }: Talker, chat: Seen[]) {
  const start = random.int(chat.length);
  const asked = chat.slice(start, start + 1 + random.int(4));
  const whole = units(chat)
    .filter((unit) => unit.some((seen) => asked.includes(seen)))
    .flat();
  const range = `${chat[start - 1]?.op ?? ""}..${asked.at(-1)?.op}`;
  return { range, whole, from: chat.indexOf(whole[0]) };
}

function otherBranch(talker: Talker) {
  const others = respool.branches(talker.scope).branches.filter(({ current }) => !current);
  return others.length > 0 ? talker.random.pick(others).name : undefined;
}

function expectSubsequence(part: string[], whole: string[]) {
  expect(whole.filter((key) => part.includes(key))).toEqual(part);
}

async function shrink(talker: Talker, summary?: string) {
  const [chat, { files }] = [talker.chat(), talker.state()];
  if (chat.length === 0) return false;
  const { range, whole, from } = someRange(talker, chat);
  await (summary
    ? respool.compact(talker.scope, talker.call(), { range, summary })
    : respool.drop(talker.scope, talker.call(), { range }));
  expect(talker.state()).toEqual({
    chat: keys(chat).toSpliced(from, whole.length, ...(summary ? [said(summary)] : [])),
    files,
  });
  return true;
}

export const REWRITES: Record<string, Rewrite> = {
  compact: (talker) => shrink(talker, talker.name("summary")),
  drop: (talker) => shrink(talker),

  async compactTo(talker) {
    const [before, head] = [talker.state(), talker.scope.head.id];
    await respool.compact(talker.scope, talker.call(), { to: 1 + talker.random.int(200) });
    const after = talker.state();
    expect([after.chat.at(-1), after.files]).toEqual([before.chat.at(-1), before.files]);
    return talker.scope.head.id !== head;
  },

  async branch(talker) {
    const { random } = talker;
    const from = random.chance(30) ? random.pick(talker.chat())?.op : undefined;
    const [name, expected] = [talker.name("b"), talker.state(from)];
    await respool.createBranch(talker.scope, talker.call(), { name, from });
    await respool.switchBranch(talker.scope, talker.call(), { to: name });
    expect(talker.state()).toEqual(expected);
    return false;
  },

  async switch(talker) {
    const to = otherBranch(talker);
    if (to) await respool.switchBranch(talker.scope, talker.call(), { to });
    return false;
  },

  async merge(talker) {
    const from = otherBranch(talker);
    if (!from) return false;
    const [ours, theirs, head] = [talker.state(), talker.state(from), talker.scope.head.id];
    const summary = talker.random.chance(25) ? talker.name("merged") : undefined;
    const { op } = await respool.merge(talker.scope, talker.call(), { from, summary });
    const after = talker.state();
    expect(after.chat.slice(0, ours.chat.length)).toEqual(ours.chat);
    if (summary && op !== head) expect(after.chat.slice(ours.chat.length)).toEqual([said(summary)]);
    else expectSubsequence(after.chat.slice(ours.chat.length), theirs.chat);
    expect(after.files).toEqual(expect.arrayContaining(ours.files.filter((path) => theirs.files.includes(path))));
    expect([...ours.files, ...theirs.files]).toEqual(expect.arrayContaining(after.files));
    // Merging again finds nothing.
    expect((await respool.merge(talker.scope, talker.call(), { from })).op).toBe(op);
    return op !== head;
  },

  async rebase(talker) {
    const onto = otherBranch(talker);
    if (!onto) return false;
    const [ours, theirs, head] = [talker.state(), talker.state(onto), talker.scope.head.id];
    if ((await respool.rebase(talker.scope, talker.call(), { onto })).op === head) return false;
    const { chat } = talker.state();
    expect(chat.slice(0, theirs.chat.length)).toEqual(theirs.chat);
    expectSubsequence(chat.slice(theirs.chat.length), ours.chat);
    return true;
  },

  async pick(talker) {
    const from = otherBranch(talker);
    const theirs = from ? talker.chat(from) : [];
    if (theirs.length === 0) return false;
    const [ours, head] = [talker.state().chat, talker.scope.head.id];
    const whole = theirs.slice(
      -units(theirs)
        .slice(-1 - talker.random.int(2))
        .flat().length,
    );
    await respool.pick(talker.scope, talker.call(), { range: `${from}~${whole.length}..${from}` });
    expect(talker.state().chat).toEqual([...ours, ...keys(whole).filter((key) => !ours.includes(key))]);
    return talker.scope.head.id !== head;
  },

  async plan(talker) {
    const { random } = talker;
    const [chat, before, head] = [talker.chat(), talker.state(), talker.scope.head.id];
    const tail = units(chat).slice(-1 - random.int(4));
    if (tail.length === 0) return false;
    const expected = [keys(chat).slice(0, -tail.flat().length)];
    const verbs = (random.chance(50) ? random.shuffled(tail) : tail).map((unit) => {
      const verb = random.pick(["pick", "pick", "drop", ...(expected.length > 1 ? ["squash"] : [])]);
      const words = talker.name("squashed");
      if (verb === "pick") expected.push(keys(unit));
      if (verb === "squash") expected[expected.length - 1] = [said(words)];
      return `${verb} ${unit[0].op} ${words}`;
    });
    await respool.rebaseByPlan(talker.scope, talker.call(), {
      plan: verbs.join("\n"),
      from: `HEAD~${tail.flat().length}`,
    });
    expect(talker.state().chat).toEqual(expected.flat());
    return talker.scope.head.id !== head && before.chat.length > 0;
  },

  async rewind(talker) {
    const { random } = talker;
    const { ops } = await respool.log(talker.scope, talker.call(), { all: true, limit: 30 });
    const { id } = random.pick(ops);
    const expected = talker.state(id);
    await respool.rewind(talker.scope, talker.call(), { to: id });
    expect(talker.state()).toEqual(expected);
    return true;
  },

  async task(talker) {
    const running = respool.tasks(talker.scope).tasks.find(({ state }) => state === "running");
    if (running)
      await respool.finishTask(talker.scope, talker.call("worker"), running.id, { result: talker.name("result") });
    else await respool.startTask(talker.scope, talker.call(), {});
    return false;
  },
};
