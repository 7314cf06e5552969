import { type Block, type History, messagesOf, type OpId, type Point, type Role } from "@respool/model";
import type { Scope } from "../scope.ts";

export interface NeutralMessage {
  op: OpId;
  role: Role;
  author: string;
  content: Block[];
}

/** The conversation at a point. With `last`, only that many of its newest messages are read. */
export function context(
  scope: Scope,
  { at, last }: { at?: string; last?: number },
): { at: OpId; messages: NeutralMessage[] } {
  const point = scope.resolve(at);
  return { at: point.id, messages: messagesAt(scope.log.history, point, last) };
}

export function messagesAt(history: History, point: Point, last = Number.POSITIVE_INFINITY): NeutralMessage[] {
  const messages: NeutralMessage[] = [];
  for (const op of messagesOf(history, point.chat)) {
    if (messages.length >= last) break;
    const { kind, body } = history.reading(op);
    if (kind === "message.appended")
      messages.push({ op, role: body.role, author: history.point(op).author ?? "", content: body.content });
  }
  return messages.reverse();
}

export function countMessages(history: History, { chat }: Point): number {
  return chat === null ? 0 : history.cell(chat).length;
}
