import {
  conversationAt,
  filesOf,
  forkPoint,
  type History,
  messagesOf,
  newMessages,
  type Point,
  pairCalls,
  partChats,
  placesIn,
  RespoolError,
  type Shown,
  type Span,
  unitsOf,
  widen,
} from "@respool/model";
import { messagesAt, type Said } from "../read/context.ts";
import { isLive, type Scope } from "../scope.ts";

/** How many messages before a range are read with it, to find the calls that its results answer. */
const MARGIN = 50;

/** Whole units of one conversation. */
export interface Range extends Span {
  /** The conversation, which `start` and `end` count from. */
  messages: Said[];
  /** The points that hold the files before and after the range. */
  before: Point;
  after: Point;
  /** The point that the range starts after, if that is none of these messages. It may be on another branch. */
  since?: Point;
  warnings: string[];
}

/** The ends of `A..B`. Without `A` it starts at the first message, without `B` it ends at `HEAD`, and one ref is one message. */
export function parseRange(range: string): { from?: string; to: string; isOne: boolean } {
  const at = range.indexOf("..");
  if (at < 0) return { to: range, isOne: true };
  return { from: range.slice(0, at) || undefined, to: range.slice(at + 2) || "HEAD", isOne: false };
}

/** The messages after `A`, up to and including `B`, in the conversation at `within`. It widens to whole units, and says so. */
export function resolveRange(scope: Scope, range: string, within: Point = scope.head): Range {
  return rangeAmong(scope, range, within, messagesAt(scope.log.history, within));
}

/** As `resolveRange` at the head, for a caller that needs no earlier messages: it reads from just before the range. */
export function resolveRecentRange(scope: Scope, range: string): Range {
  const { head } = scope;
  const { history } = scope.log;
  const { from, to } = parseRange(range);
  const first = from === undefined ? undefined : resolveStart(scope, from);
  if (!first) return resolveRange(scope, range);
  const ends = [first, scope.resolve(to)];
  const count = MARGIN + Math.max(...ends.map(({ chat }) => partChats(history, head.chat, chat).old.length));
  const messages = messagesAt(history, head, count);
  // A summary shows where its range began, which may be much further up.
  const placeOf = placesIn(history, head.chat);
  const holdsEnds = ends.every((end) => !placeOf(end.id) || messages.some((message) => isMessage(message, end)));
  // A result whose call is not among these would tie them to a unit that starts earlier.
  const results = messages
    .slice(MARGIN / 2)
    .flatMap(({ content }) => content.filter(({ type }) => type === "tool-result"));
  const paired = pairCalls(messages).filter(({ result }) => result && result.message >= MARGIN / 2);
  const found = holdsEnds && paired.length === results.length && rangeAmong(scope, range, head, messages);
  return found && found.start >= MARGIN / 2 ? found : resolveRange(scope, range);
}

function rangeAmong(scope: Scope, range: string, within: Point, messages: Said[]): Range {
  const { history } = scope.log;
  const { from, to, isOne } = parseRange(range);
  const [first, last] = [from === undefined ? undefined : resolveStart(scope, from), scope.resolve(to)];
  const end = countUpTo(history, messages, last, namesTip(scope, to));
  const start = isOne ? end - 1 : first ? countKnown(history, messages, within, first, namesTip(scope, from ?? "")) : 0;
  const holdsLast = isMessage(messages[end - 1], last);
  // A message that has left the conversation must not stand for whichever one came before it.
  if (
    start >= end ||
    start < 0 ||
    (!holdsLast && !namesTip(scope, to) && (isOne || last.kind === "message.appended"))
  ) {
    const hint = "`A..B` is the messages after A, up to and including B. `respool context` shows the conversation.";
    throw new RespoolError("BAD_RANGE", `"${range}" is no range of this conversation's messages.`, hint);
  }

  const span = widen(unitsOf(messages), { start, end });
  const added = span.end - span.start - (end - start);
  const warnings =
    added > 0
      ? [
          `The range was widened by ${added} ${added === 1 ? "message" : "messages"}, to keep tool calls with their results.`,
        ]
      : [];
  const since = first && span.start === start && !isMessage(messages[start - 1], first) ? first : undefined;
  const fork = since && forkPoint(history, since, within);
  const endsThere = fork && conversationAt(history, fork, 1)[0]?.op === messages[start - 1]?.op;
  const before = endsThere ? fork : filesBefore(scope, messages, span.start);
  const after = span.end === end && !holdsLast ? last : filesBefore(scope, messages, span.end);
  return { ...span, messages, before, after, since, warnings };
}

/** The point that holds the files as they were when the message before `index` was said, or at the session's start. */
export function filesBefore({ log }: Scope, messages: readonly Said[], index: number): Point {
  const previous = messages[index - 1];
  return previous ? filesOf(log.history, previous) : log.history.point(log.index.first()?.id ?? "");
}

/** As the start of a range, `<ref>~n` may go one step past the first message. */
function resolveStart(scope: Scope, ref: string): Point | undefined {
  const [, name, steps] = /^(.*)~(\d+)$/.exec(ref) ?? [];
  if (name === undefined) return scope.resolve(ref);
  const count = conversationAt(scope.log.history, scope.resolve(name), Number(steps) + 1).length;
  return count === Number(steps) ? undefined : scope.resolve(ref);
}

/** `HEAD` and a branch mean the end of their conversation, even where their op holds a summary that sits further up. */
export function namesTip({ log }: Scope, ref: string): boolean {
  return ref === "HEAD" || isLive(log, ref);
}

/** How many of the messages at `within` come no later than `point`, counting those that it has dropped or summarised. */
function countKnown(history: History, messages: readonly Said[], within: Point, point: Point, isTip: boolean): number {
  const count = countUpTo(history, messages, point, isTip);
  if (isMessage(messages[count - 1], point)) return count;
  const unseen = new Set(newMessages(history, within, point, []).map(({ op }) => op));
  const first = messages.findIndex(({ op }, index) => index >= count && unseen.has(op));
  return first < 0 ? messages.length : first;
}

export function isMessage(message: Shown | undefined, { id }: Point): boolean {
  return message?.op === id || message?.entry.message === id;
}

/** How many of `messages` come up to and including a point: through its own message, or the last that it shares with them. */
export function countUpTo(history: History, messages: readonly Said[], point: Point, isTip: boolean): number {
  const own = isTip ? -1 : messages.findIndex((message) => isMessage(message, point));
  if (own >= 0) return own + 1;
  const places = new Map(messages.map(({ entry }, index) => [entry.message, index + 1]));
  for (const message of messagesOf(history, point.chat)) if (places.has(message)) return places.get(message) ?? 0;
  return 0;
}
