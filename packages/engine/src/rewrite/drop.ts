import { type ChatEntry, entriesOf, type OpId, RespoolError, stateEffect, unitsOf } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { messagesAt, type Said } from "../read/context.ts";
import { afterCapture } from "../record/after-capture.ts";
import type { Scope } from "../scope.ts";
import { tokensOfAll } from "../summary/tokens.ts";
import { resolveRange } from "./range.ts";

export interface Dropped {
  op: OpId;
  messages: { added: number; removed: number };
  tokens: { before: number; after: number };
  warnings: string[];
}

/** Takes a range of messages out of the conversation. The files stay. */
export async function drop(
  scope: Scope,
  call: Call,
  { range, ifHead }: { range: string; ifHead?: OpId },
): Promise<Dropped> {
  scope.requireHead(ifHead);
  const { messages, start, end, warnings } = resolveRange(scope, range);
  const { branch } = scope;
  const dropped = messages.slice(start, end);
  const before = tokensOfAll(messages);
  const tokens = { before, after: before - tokensOfAll(dropped) };
  return afterCapture(scope, call, { ifHead }, () => {
    requireWhole(scope, branch, dropped);
    const body = stateEffect({ added: [], removed: entriesNow(scope, dropped) }, []);
    const { id } = scope.add(call.author, { kind: "context.dropped", body });
    return settle(call, { op: id, messages: { added: 0, removed: dropped.length }, tokens, warnings });
  });
}

/**
 * Every entry that the head has of these messages, oldest first. They were chosen a moment ago, so what has arrived
 * since is left alone, and if one of them has gone the choice no longer holds.
 */
export function entriesNow({ log, head }: Scope, chosen: readonly Said[]): ChatEntry[] {
  const wanted = new Set(chosen.map(({ entry }) => entry.message));
  const entries = [...entriesOf(log.history, head.chat)].filter(({ message }) => wanted.has(message)).reverse();
  if (new Set(entries.map(({ message }) => message)).size === wanted.size) return entries;
  throw movedMeanwhile("Some of those messages left the conversation");
}

/** Refuses messages that were chosen a moment ago on `branch`, if the checkout has left it or they now split a unit. */
export function requireWhole(scope: Scope, branch: string, chosen: readonly Said[]): void {
  if (scope.branch !== branch) throw movedMeanwhile(`The checkout left ${branch}`);
  const wanted = new Set(chosen.map(({ entry }) => entry.message));
  const messages = messagesAt(scope.log.history, scope.head);
  const isChosen = messages.map(({ entry }) => wanted.has(entry.message));
  if (unitsOf(messages).some(({ start, end }) => new Set(isChosen.slice(start, end)).size > 1))
    throw movedMeanwhile("A tool call among those messages got its result");
}

function movedMeanwhile(what: string): RespoolError {
  return new RespoolError("HEAD_MOVED", `${what} meanwhile.`, "Read it again, and decide afresh. Nothing was changed.");
}
