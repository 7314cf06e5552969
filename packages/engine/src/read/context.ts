import {
  conversationAt,
  followsAsWritten,
  type History,
  messageIn,
  type OpId,
  type Point,
  present,
  type Shown,
} from "@respool/model";
import { type Context, type ContextFormat, type ContextMessage, formatContext } from "@respool/transcripts";
import type { Scope } from "../scope.ts";
import { isRedacted, type Readings, readingsOf } from "../secrets/restore.ts";

export interface ContextRequest {
  at?: string;
  as?: string;
  format?: ContextFormat;
  last?: number;
  secrets?: boolean;
}

/** The conversation at a point. With `last`, only that many of its newest messages are read. */
export function context(
  scope: Scope,
  { at, as, format = "neutral", last, secrets }: ContextRequest,
): Context & { at: OpId } {
  const point = scope.resolve(at);
  const messages = messagesAt(scope.log.history, point, last, readingsOf(scope, secrets));
  return { at: point.id, ...formatContext(messages, format, as) };
}

/** A message of a conversation, with the entry that puts it there. */
export type Said = ContextMessage & Shown;

export function messagesAt(history: History, point: Point, last?: number, readings: Readings = history): Said[] {
  let unchanged = true;
  return conversationAt(history, point, last).map(({ op, entry }, index, all) => {
    const { author, time, kind } = history.point(entry.message);
    const reading = readings.reading(entry.message);
    const { role, content, native } = present(messageIn(reading), `message ${entry.message}`);
    unchanged &&= !isRedacted(reading) && !native?.detached && followsAsWritten(history, entry, all[index - 1]?.entry);
    const summary = kind === "context.compacted" || kind === "branch.merged";
    return { op, entry, role, content, native, author: author ?? "", time: time ?? 0, summary, unchanged };
  });
}

export function countMessages(history: History, { chat }: Point): number {
  return chat === null ? 0 : history.cell(chat).length;
}
