import { messagesOf } from "../chat/conversation.ts";
import { comparePoints } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { OpId, Part } from "./op.ts";
import { conversationAt, type Shown } from "./shown.ts";
import { Story } from "./story.ts";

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
 * rewound, dropped or summarised them. A summary of messages from that past is not new either.
 */
export function newMessages(history: History, theirs: Point, ours: Point): Shown[] {
  const here = new Set(messagesOf(history, ours.chat));
  const candidates = conversationAt(history, theirs).filter(({ entry }) => !here.has(entry.message));
  const sourcesOf = ({ entry: { message } }: Shown): OpId[] => {
    const { body } = history.reading(message);
    return "through" in body && body.through !== undefined ? [message, body.through] : [message];
  };
  const sources = new Set(candidates.flatMap(sourcesOf));
  const lowest = [...sources].reduce(
    (least, id) => Math.min(least, history.point(id).generation),
    Number.POSITIVE_INFINITY,
  );
  const past = new Set<OpId>();
  const story = new Story(history, ours.id, "chat");
  for (let step = story.next(); step && step.point.generation >= lowest; step = story.next()) {
    if (sources.has(step.point.id)) past.add(step.point.id);
  }
  return candidates.filter((shown) => !sourcesOf(shown).some((id) => past.has(id)));
}
