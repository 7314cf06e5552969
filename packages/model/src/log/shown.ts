import { type ChatEntry, isSameChat, shownEntries } from "../chat/conversation.ts";
import type { Message } from "../chat/message.ts";
import { effectOf, messageIn } from "./effect.ts";
import { type History, type Point, present } from "./history.ts";
import type { OpId } from "./op.ts";

/** One message of a conversation. */
export interface Shown {
  /** The op by which it is known here, and whose point is the message's. */
  op: OpId;
  entry: ChatEntry;
}

/** A message is known by the op that holds it, unless it was replayed: then by the replay, which has the files to match. */
export function shownAs(history: History, { message, position }: ChatEntry): OpId {
  if (position === message || history.findPoint(position)?.kind !== "message.picked") return message;
  return effectOf(position, history.reading(position)).added[0]?.message === message ? position : message;
}

/** The conversation at a point, oldest first. With `last`, only that many of its newest messages are read. */
export function conversationAt(history: History, { chat }: Point, last = Number.POSITIVE_INFINITY): Shown[] {
  const shown: Shown[] = [];
  for (const entry of last > 0 ? shownEntries(history, chat) : []) {
    if (shown.push({ op: shownAs(history, entry), entry }) >= last) break;
  }
  return shown.reverse();
}

export function messageAt(history: History, { message }: ChatEntry): Message {
  return present(messageIn(history.reading(message)), `message ${message}`);
}

/** Whether an entry was written after just the conversation that `previous` was written in, with `previous` at its end. */
export function followsAsWritten(
  history: History,
  { message, position }: ChatEntry,
  previous: ChatEntry | undefined,
): boolean {
  if (position !== message) return false;
  const { chat } = history.point(message);
  const before = chat === null ? null : history.cell(chat).previous;
  return isSameChat(history, before, previous ? history.point(previous.message).chat : null);
}

/**
 * The point that holds the files as they were when a message was said, in this conversation. A summary has those of
 * the last message that it stands for, and a merge's files come with the last message that it brought.
 */
export function filesOf(history: History, { op, entry: { message, position } }: Shown): Point {
  const { body } = history.reading(op);
  if ("through" in body && body.through !== undefined) return history.point(body.through);
  if (op !== message || position === message) return history.point(op);
  const placer = history.point(position.slice(0, 64));
  const isLast =
    placer.kind !== "branch.merged" ||
    effectOf(placer.id, history.reading(placer.id)).added.at(-1)?.position === position;
  return isLast ? placer : history.point(placer.parents[0] ?? placer.id);
}
