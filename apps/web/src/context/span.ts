import type { StatsReply } from "@respool/client/browser";

export type Counted = StatsReply["messages"][number];

/** Indexes of messages, from `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

/** The span between two messages, in either order. Undefined once one of them has left the conversation. */
export function spanOf(messages: readonly Counted[], ends: readonly string[]): Span | undefined {
  const indexes = ends.map((end) => messages.findIndex(({ op }) => op === end));
  return indexes.includes(-1) ? undefined : { start: Math.min(...indexes), end: Math.max(...indexes) + 1 };
}

/** `A..B` starts after `A`, and with no `A` at the first message. */
export function rangeOf(messages: readonly Counted[], start: number, end: number): string {
  return `${messages[start - 1]?.op ?? ""}..${messages[end - 1]?.op}`;
}

export function tokensIn(messages: readonly Counted[]): number {
  return messages.reduce((sum, { tokens }) => sum + tokens, 0);
}
