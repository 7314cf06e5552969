import { type OpId, type Span, textOf, unitsOf } from "@respool/model";
import type { Said } from "../read/context.ts";
import { tokensOfAll, tokensOfBlock } from "./tokens.ts";
import { type ToolUse, toolUses } from "./tool-uses.ts";

const HUGE_OUTPUT = 2000;
/** Recent units are kept: always the last two, and as many more as fit in this share of the target. */
const [RECENT_UNITS, RECENT_SHARE] = [2, 0.3];

/** Why a unit could go, cheapest to lose first. */
const REASONS = [
  "superseded reads",
  "dead ends",
  "huge tool output",
  "old tool use",
  "old replies",
  "old requests",
] as const;
type Reason = (typeof REASONS)[number];

export interface Proposed extends Span {
  reason?: string;
}

/**
 * The ranges that cost least to lose and bring the conversation within `target` tokens, or as near as it can come.
 * Recent, pinned and system messages are never in one. `summaryTokens` says what a range's summary would take.
 */
export function propose(
  messages: readonly Said[],
  target: number,
  pins: ReadonlySet<OpId>,
  summaryTokens: (span: Span) => number,
): Proposed[] {
  const tokensIn = ({ start, end }: Span): number => tokensOfAll(messages.slice(start, end));
  const units = unitsOf(messages);
  let recent = 0;
  const old = units.slice(
    0,
    1 +
      units.findLastIndex((unit, index) => {
        recent += tokensIn(unit);
        return index < units.length - RECENT_UNITS && recent > RECENT_SHARE * target;
      }),
  );

  const reasonOf = reasoner(messages);
  const candidates = old
    .filter(
      ({ start, end }) =>
        !messages.slice(start, end).some(({ role, entry }) => role === "system" || pins.has(entry.message)),
    )
    .map((unit) => ({ ...unit, reason: reasonOf(unit), tokens: tokensIn(unit) }))
    // Among what nobody will miss, the largest goes first. Among the rest, the oldest does, which keeps ranges whole.
    .sort(
      (a, b) =>
        rankOf(a.reason) - rankOf(b.reason) ||
        (rankOf(a.reason) <= rankOf("huge tool output") ? b.tokens - a.tokens : 0) ||
        a.start - b.start,
    );

  const savings = new Map<string, number>();
  const savingOf = (span: Span): number => {
    const key = `${span.start} ${span.end}`;
    if (!savings.has(key)) savings.set(key, tokensIn(span) - summaryTokens(span));
    return savings.get(key) ?? 0;
  };
  const rangesOf = (count: number): Proposed[] =>
    joinAdjacent(candidates.slice(0, count)).filter((range) => savingOf(range) > 0);
  const total = tokensOfAll(messages);
  let [fewest, enough] = [0, candidates.length];
  while (fewest < enough) {
    const count = (fewest + enough) >>> 1;
    if (rangesOf(count).reduce((left, range) => left - savingOf(range), total) <= target) enough = count;
    else fewest = count + 1;
  }
  return rangesOf(enough);
}

function rankOf(reason: Reason): number {
  return REASONS.indexOf(reason);
}

function reasoner(messages: readonly Said[]): (unit: Span) => Reason {
  const uses = toolUses(messages);
  const subjectOf = ({ path, call }: ToolUse): string => path ?? textOf(call);
  const lastUse = new Map(uses.map((use) => [subjectOf(use), use.message]));
  return ({ start, end }) => {
    const own = uses.filter(({ message }) => message >= start && message < end);
    if (own.length === 0)
      return messages[start]?.role === "user" || messages[start]?.summary ? "old requests" : "old replies";
    if (own.every(({ result }) => result?.isError)) return "dead ends";
    if (own.every((use) => !use.writes && (lastUse.get(subjectOf(use)) ?? 0) >= end)) return "superseded reads";
    return own.some(({ result }) => result && tokensOfBlock(result) > HUGE_OUTPUT)
      ? "huge tool output"
      : "old tool use";
  };
}

function joinAdjacent(units: readonly (Span & { reason: Reason })[]): Proposed[] {
  const ranges: (Span & { reasons: Set<Reason> })[] = [];
  for (const { start, end, reason } of units.toSorted((a, b) => a.start - b.start)) {
    const last = ranges.at(-1);
    if (last?.end === start) Object.assign(last, { end, reasons: last.reasons.add(reason) });
    else ranges.push({ start, end, reasons: new Set([reason]) });
  }
  return ranges.map(({ start, end, reasons }) => ({
    start,
    end,
    reason: REASONS.filter((reason) => reasons.has(reason)).join(", "),
  }));
}
