import { messagesOf } from "../chat/conversation.ts";
import { effectAt } from "./divergence.ts";
import { summarisedBy } from "./effect.ts";
import { comparePoints } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { OpId, Part } from "./op.ts";
import { conversationAt, type Shown } from "./shown.ts";
import { Story } from "./story.ts";

/** The kinds that take in a message from an op outside the story. */
const ADOPTING_KINDS = new Set(["message.picked", "task.delivered"]);

/**
 * The newest point that two branches both build on, for their files or for their chat. A merge counts only while it
 * stands in the story, so one that was undone or rewound can be made again.
 */
export function branchBase(history: History, ours: OpId, theirs: OpId, part: Part): Point {
  const [a, b] = [new Story(history, ours, part), new Story(history, theirs, part)];
  for (let [x, y] = [a.peek(), b.peek()]; x && y; [x, y] = [a.peek(), b.peek()]) {
    if (x.id === y.id) return x;
    (comparePoints(x, y) > 0 ? a : b).next();
  }
  throw new Error("Two branches of one session have no op in common.");
}

/**
 * The messages at `theirs` that are new to `ours`: not in its conversation, and not from its past, where it may have
 * rewound, dropped or summarised them. A summary is not new either if all that it stands for is from that past.
 */
export function newMessages(history: History, theirs: Point, ours: Point): Shown[] {
  const here = new Set(messagesOf(history, ours.chat));
  const candidates = conversationAt(history, theirs).filter(({ entry }) => !here.has(entry.message));
  const sources = new Set(candidates.map(({ entry }) => entry.message));
  // A set's loop also visits what it adds, so this reaches through summaries of summaries.
  for (const id of sources) for (const part of summarisedBy(history, id)) sources.add(part);
  const lowest = [...sources].reduce(
    (least, id) => Math.min(least, history.point(id).generation),
    Number.POSITIVE_INFINITY,
  );
  const past = new Set<OpId>();
  const story = new Story(history, ours.id, "chat");
  for (let step = story.next(); step && step.point.generation >= lowest; step = story.next()) {
    if (sources.has(step.point.id)) past.add(step.point.id);
    if (step.chat && ADOPTING_KINDS.has(step.point.kind))
      for (const { message } of effectAt(history, step.point).added) past.add(message);
  }
  // Oldest first, so that a summary comes after what it stands for.
  for (const { id } of [...sources].map((source) => history.point(source)).sort(comparePoints)) {
    const parts = summarisedBy(history, id);
    if (parts.length > 0 && parts.every((part) => past.has(part) || here.has(part))) past.add(id);
  }
  return candidates.filter(({ entry }) => !past.has(entry.message));
}
