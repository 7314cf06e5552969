import { type OpId, type Point, RespoolError, type Span, unitsOf } from "@respool/model";
import { messagesAt, type Said } from "../read/context.ts";
import type { Scope } from "../scope.ts";
import { badPlan, type PlanLine, readPlan, VERBS, type Verb, writePlan } from "./plan-text.ts";
import { countUpTo, filesBefore, isMessage, parseRange, resolveRange } from "./range.ts";

/** What to do with one unit. */
export interface Step extends Span {
  verb: Verb;
  text?: string;
  /** Its line in the plan. */
  number: number;
}

/** A plan, checked against the conversation. Every unit from `start` on has one step. */
export interface Plan {
  messages: Said[];
  start: number;
  /** The point that holds the files before the first unit. */
  before: Point;
  steps: Step[];
  warnings: string[];
}

/** The plan that keeps every message after `from`, for someone to edit. */
export function draftPlan(scope: Scope, { from }: { from: string }): { plan: string; head: OpId; warnings: string[] } {
  const { messages, start, before, warnings } = resolveRange(scope, `${from}..`);
  const units = unitsOf(messages)
    .filter((unit) => unit.start >= start)
    .map((unit) => messages.slice(unit.start, unit.end));
  const isOwnPoint = before.id !== filesBefore(scope, messages, start).id;
  const after = isOwnPoint ? before.id : (messages[start - 1]?.op ?? before.id);
  return { plan: writePlan(units, after, scope.head.id), head: scope.head.id, warnings };
}

/** A unit that the plan's author saw and left out is dropped. One that has arrived since is kept, at the end. */
export function resolvePlan(scope: Scope, text: string, from?: string): Plan {
  const { history } = scope.log;
  const { range, lines } = readPlan(text);
  if (lines.length === 0)
    throw new RespoolError(
      "BAD_PLAN",
      "The plan is empty, so nothing was changed.",
      "To remove every message, mark each `drop`.",
    );
  const messages = messagesAt(history, scope.head);
  const units = unitsOf(messages);
  const steps = stepsOf(scope, messages, units, lines);

  const written = range === undefined ? undefined : parseRange(range);
  const after = from ?? written?.from;
  const earliest = Math.min(...steps.map((step) => step.start));
  const { start, before, warnings } =
    after === undefined
      ? { start: earliest, before: filesBefore(scope, messages, earliest), warnings: [] as string[] }
      : resolveRange(scope, `${after}..`);
  const outside = steps.find((step) => step.start < start);
  if (outside) throw badPlan(outside.number, `that message does not come after ${after}`);
  if (steps.length < lines.length) warnings.push("Lines about one reply and its tool results were taken as one.");

  const latest = Math.max(...steps.map((step) => step.end));
  const offered = written ? messagesOffered(scope, written.from, written.to) : messages.slice(0, latest);
  const seen = new Set(offered.map(({ entry }) => entry.message));
  const listed = new Set(steps.map((step) => step.start));
  const unlisted = units.filter((unit) => unit.start >= start && !listed.has(unit.start));
  for (const unit of unlisted)
    steps.push({ ...unit, number: 0, verb: seen.has(messages[unit.start]?.entry.message ?? "") ? "drop" : "pick" });
  const left = steps.filter(({ number, verb }) => number === 0 && verb === "drop").length;
  if (left > 0)
    warnings.push(`${left} ${left === 1 ? "line was" : "lines were"} missing from the plan, and so dropped.`);
  return { messages, start, before, steps, warnings };
}

/** The messages that a plan listed when it was written. Others may have been moved into its range since. */
function messagesOffered(scope: Scope, after: string | undefined, head: string): Said[] {
  const { history } = scope.log;
  const then = messagesAt(history, scope.resolve(head));
  return after === undefined ? then : then.slice(countUpTo(history, then, scope.resolve(after), false));
}

function stepsOf(scope: Scope, messages: readonly Said[], units: readonly Span[], lines: readonly PlanLine[]): Step[] {
  const steps: Step[] = [];
  const named = new Set<number>();
  for (const { number, verb, ref, text } of lines) {
    const index = indexOf(scope, messages, number, ref);
    const unit = units.find(({ end }) => index < end) as Span;
    const earlier = steps.find(({ start }) => start === unit.start);
    if (named.has(index)) throw badPlan(number, "that message is in the plan twice");
    named.add(index);
    if (!earlier) steps.push({ ...unit, verb, text, number });
    // A result that is squashed into its own call asks for nothing new.
    else if (verb !== "squash" && VERBS.indexOf(verb) > VERBS.indexOf(earlier.verb))
      Object.assign(earlier, { verb, text, number });
  }
  const first = steps.find(({ verb }) => verb !== "drop");
  if (first?.verb === "squash") throw badPlan(first.number, "there is nothing above it to squash into");
  const wordless = steps.find(({ verb, text }) => verb === "reword" && !text?.trim());
  if (wordless) throw badPlan(wordless.number, "`reword` needs the new text, after the id or on `>` lines below");
  return steps;
}

function indexOf(scope: Scope, messages: readonly Said[], line: number, ref: string): number {
  let point: Point;
  try {
    point = scope.resolve(ref);
  } catch (error) {
    throw error instanceof RespoolError ? badPlan(line, error.message.replace(/\.$/, "")) : error;
  }
  const index = messages.findIndex((message) => isMessage(message, point));
  if (index < 0) throw badPlan(line, `${ref} is no message of this conversation`);
  return index;
}
