import { type OpId, RespoolError, type Span, stateEffect } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { messagesAt, type Said } from "../read/context.ts";
import { afterCapture } from "../record/after-capture.ts";
import type { Scope } from "../scope.ts";
import { digestOf } from "../summary/digest.ts";
import { type Proposed, propose } from "../summary/propose.ts";
import { excerptOf, summarise, summaryMessage } from "../summary/summarise.ts";
import { tokensOf, tokensOfAll } from "../summary/tokens.ts";
import { type Dropped, entriesNow, requireWhole } from "./drop.ts";
import { pinned } from "./pin.ts";
import { filesBefore, resolveRange } from "./range.ts";

export interface CompactRequest {
  range?: string;
  /** Choose the ranges that bring the conversation down to this many tokens. */
  to?: number;
  summary?: string;
  dryRun?: boolean;
  ifHead?: OpId;
}

export interface Compacted extends Omit<Dropped, "op"> {
  /** Null after a dry run. */
  op: OpId | null;
  ranges: { first: OpId; last: OpId; messages: number; tokens: number; reason?: string; summary: string }[];
}

/** Replaces each range with one summary, in its place. The summaries are all made first, so a summariser that fails changes nothing. */
export async function compact(scope: Scope, call: Call, request: CompactRequest): Promise<Compacted> {
  scope.requireHead(request.ifHead);
  const { messages, spans, warnings } = choose(scope, request);
  const { branch } = scope;
  const ranges: Compacted["ranges"] = [];
  call.work.begin("Summarising", spans.length);
  for (const span of spans) {
    const excerpt = excerptOf(scope, messages, span);
    const summary =
      request.summary ?? (request.dryRun ? digestOf(excerpt) : await summarise(scope.engine, call.work, excerpt));
    const [first, last] = [excerpt.messages[0]?.op ?? "", excerpt.messages.at(-1)?.op ?? ""];
    ranges.push({
      first,
      last,
      messages: excerpt.messages.length,
      tokens: tokensOfAll(excerpt.messages),
      reason: span.reason,
      summary,
    });
    await call.work.advance();
  }

  const before = tokensOfAll(messages);
  const after = ranges.reduce((left, { tokens, summary }) => left - tokens + tokensOf(summaryMessage(summary)), before);
  if (request.to !== undefined && after > request.to)
    warnings.push(`About ${after} tokens remain: the rest is recent, pinned, or summaries.`);
  const counts = { added: ranges.length, removed: ranges.reduce((sum, range) => sum + range.messages, 0) };
  const result = { ranges, messages: counts, tokens: { before, after }, warnings };
  if (request.dryRun) return { op: null, ...result };

  return afterCapture(scope, call, { ifHead: request.ifHead }, () => {
    requireWhole(
      scope,
      branch,
      spans.flatMap(({ start, end }) => messages.slice(start, end)),
    );
    const since = scope.head.id;
    for (const [index, { start, end }] of spans.entries()) {
      const removed = entriesNow(scope, messages.slice(start, end));
      const link = index < spans.length - 1 ? { continued: true } : spans.length > 1 ? { since } : {};
      const own = {
        message: summaryMessage(ranges[index]?.summary ?? ""),
        added: [{ position: positionOf(messages, { start, end }) }],
      };
      const body = {
        ...stateEffect({ added: [], removed }, []),
        ...own,
        through: filesBefore(scope, messages, end).id,
        ...link,
      };
      scope.add(call.author, { kind: "context.compacted", body });
    }
    return settle(call, { op: scope.head.id, ...result });
  });
}

/** Where a range begins. A concurrent summary may share that position and sort either way, so one that no neighbour has comes first. */
function positionOf(messages: readonly Said[], { start, end }: Span): string | undefined {
  const neighbours = [messages[start - 1]?.entry.position, messages[end]?.entry.position];
  const own = messages.slice(start, end).map(({ entry }) => entry.position);
  return own.find((position) => !neighbours.includes(position)) ?? own[0];
}

function choose(
  scope: Scope,
  { range, to, summary }: CompactRequest,
): { messages: Said[]; spans: Proposed[]; warnings: string[] } {
  if (range !== undefined && to === undefined) {
    const { messages, start, end, warnings } = resolveRange(scope, range);
    return { messages, spans: [{ start, end }], warnings };
  }
  if (to === undefined || range !== undefined || summary !== undefined) {
    const hint = "Run `respool compact A..B [--summary <text>]`, or `respool compact --to <tokens>`.";
    throw new RespoolError(
      "BAD_REQUEST",
      "Compacting takes either a range or a number of tokens, and a summary only with a range.",
      hint,
    );
  }
  const messages = messagesAt(scope.log.history, scope.head);
  const spans = propose(messages, to, pinned(scope), (span) =>
    tokensOf(summaryMessage(digestOf(excerptOf(scope, messages, span)))),
  );
  const fits = spans.length === 0 && tokensOfAll(messages) <= to;
  return { messages, spans, warnings: fits ? [`The conversation is already within ${to} tokens.`] : [] };
}
