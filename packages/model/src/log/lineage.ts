import { partChats, placesIn } from "../chat/conversation.ts";
import { mergeTrees } from "../merge/merge-trees.ts";
import type { Hash } from "../objects.ts";
import { effectAt } from "./divergence.ts";
import { summarisedBy } from "./effect.ts";
import { comparePoints } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { OpId, Part } from "./op.ts";
import { conversationAt, type Shown } from "./shown.ts";
import { type Lineage, type Step, Story } from "./story.ts";

/** The kinds that bring in work from another branch. What they brought counts only while they stand. */
const BRINGS = new Set(["branch.merged", "message.picked", "task.delivered"]);
/** A branch does not get back what it left behind by these. Its source's own take nothing from it. */
const [REWRITES, REWRITES_AND_REWINDS] = [["branch.reset"], ["branch.reset", "session.rewound"]];

/** What one point has to give another. */
export interface Incoming {
  messages: Shown[];
  /** How many more there would be, had the receiver not rewound them. */
  rewound: number;
  /** The tree from which the file changes at the source, or at an earlier point of it, are counted. */
  baseOf(source: Point): Hash;
}

/**
 * What `theirs` brings to `ours` in a merge, a rebase or a pick. What `ours` has rewound stays out, unless `theirs`
 * has nothing else: then it was kept to be brought back.
 */
export function incoming(history: History, ours: Point, theirs: Point): Incoming {
  const all = newMessages(history, theirs, ours, REWRITES);
  const own = newMessages(history, theirs, ours);
  const onlyKeeps = own.length === 0 && baseTree(history, ours, theirs, REWRITES_AND_REWINDS) === theirs.tree;
  const [messages, behind] = onlyKeeps ? [all, REWRITES] : [own, REWRITES_AND_REWINDS];
  return {
    messages,
    rewound: all.length - messages.length,
    baseOf: (source) => baseTree(history, ours, source, behind),
  };
}

/** The newest point that both stories lead through. Merges are not followed. */
export function forkPoint(history: History, ours: Point, theirs: Point): Point {
  return commonPoints(history, new Story(history, ours.id), new Story(history, theirs.id))[0];
}

/** The files that both build on. After a criss-cross, that is the merge of several points. */
function baseTree(history: History, ours: Point, theirs: Point, behind: Lineage["behind"]): Hash {
  const { trees } = history;
  const [first, ...others] = commonPoints(
    history,
    new Story(history, ours.id, { part: "files", behind }),
    filesStory(history, theirs),
  );
  const joined = others.reduce(
    (tree, other) => mergeTrees(trees, baseTree(history, first, other, behind), tree, other.tree),
    first.tree,
  );
  // A merge that `ours` took back can be made again, even if `theirs` has since built on it.
  const takenBack = new Set<OpId>();
  let lowest = Number.POSITIVE_INFINITY;
  for (const story = new Story(history, ours.id, { part: "files", behind }); ; ) {
    const next = story.peek();
    const step = next && (next.generation >= first.generation || !story.isSettled) ? story.next() : undefined;
    if (!step) break;
    if (!BRINGS.has(step.point.kind) || stands(step, "files")) continue;
    takenBack.add(step.point.id);
    lowest = step.point.generation;
  }
  return [...stepsDownTo(filesStory(history, first), lowest)]
    .filter((step) => takenBack.has(step.point.id) && stands(step, "files"))
    .reduce(
      (tree, { point }) => mergeTrees(trees, point.tree, tree, history.point(point.parents[0] ?? point.id).tree),
      joined,
    );
}

function filesStory(history: History, { id }: Point): Story {
  return new Story(history, id, { part: "files", behind: [] });
}

function stands(step: Step, part: Part): boolean {
  return step[part] && !step.undone;
}

function* stepsDownTo(story: Story, generation: number): Generator<Step> {
  for (let step = story.next(); step && step.point.generation >= generation; step = story.next()) yield step;
}

/** The points that both stories reach, and that no other such point builds on. Newest first. */
function commonPoints(history: History, ours: Story, theirs: Story): [Point, ...Point[]] {
  const found: Point[] = [];
  const below: Story[] = [];
  const isCovered = (story: Story): boolean => story.ahead.every((id) => below.some(({ ahead }) => ahead.includes(id)));
  while (!isCovered(ours) && !isCovered(theirs)) {
    const stories = [ours, theirs, ...below];
    const newest = stories.flatMap((story) => story.peek() ?? []).reduce((a, b) => (comparePoints(a, b) > 0 ? a : b));
    const there = stories.filter((story) => story.peek()?.id === newest.id);
    if (there.length === 2 && there[1] === theirs) {
      found.push(newest);
      below.push(filesStory(history, newest));
    } else for (const story of there) story.next();
  }
  const [first, ...others] = found;
  if (!first) throw new Error("Two branches of one session have no op in common.");
  return [first, ...others];
}

/**
 * The messages at `theirs` that are new to `ours`: not in its conversation, and not from its past, where it may have
 * rewound, dropped or summarised them. A summary of nothing but messages from that past is not new either.
 */
export function newMessages(
  history: History,
  theirs: Point,
  ours: Point,
  behind: Lineage["behind"] = REWRITES_AND_REWINDS,
): Shown[] {
  const placeOf = placesIn(history, ours.chat);
  const past = new Set<OpId>();
  const isKnown = (message: OpId): boolean => past.has(message) || placeOf(message) !== undefined;
  const unshared = partChats(history, ours.chat, theirs.chat).now;
  const apart = new Set(unshared.map(({ message }) => message));
  const candidates = conversationAt(history, theirs, unshared.length).filter(
    ({ entry }) => apart.has(entry.message) && !isKnown(entry.message),
  );
  const sources = new Set(candidates.map(({ entry }) => entry.message));
  for (const id of sources) for (const source of summarisedBy(history, id)) if (!isKnown(source)) sources.add(source);
  const oldestFirst = [...sources].map((id) => history.point(id)).sort(comparePoints);

  const story = new Story(history, ours.id, { part: "chat", behind });
  for (const step of stepsDownTo(story, oldestFirst[0]?.generation ?? Number.POSITIVE_INFINITY)) {
    const { id, kind } = step.point;
    // A task's result belongs to no conversation until it is delivered.
    if (!BRINGS.has(kind) && kind !== "task.finished") past.add(id);
    else if (stands(step, "chat")) for (const { message } of effectAt(history, step.point).added) past.add(message);
  }
  for (const { id } of oldestFirst) {
    const replaced = summarisedBy(history, id);
    if (replaced.length > 0 && replaced.every((source) => isKnown(source))) past.add(id);
  }
  return candidates.filter(({ entry }) => !isKnown(entry.message));
}
