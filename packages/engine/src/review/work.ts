import {
  comparePoints,
  type History,
  INTO_MERGES,
  type Lineage,
  messageIn,
  type Point,
  type Step,
  Story,
} from "@respool/model";
import { OUTSIDE } from "../call.ts";

/** The steps of `theirs`'s story, merged branches included, that `ours`'s does not reach. Newest first. */
export function* stepsBeyond(
  history: History,
  ours: Point,
  theirs: Point,
  seen: Lineage = INTO_MERGES,
): Generator<Step> {
  const [known, story] = [new Story(history, ours.id, seen), new Story(history, theirs.id, INTO_MERGES)];
  for (let point = story.peek(); point; point = story.peek()) {
    const other = known.peek();
    const order = other ? comparePoints(point, other) : 1;
    const haveMet = order === 0 && story.ahead.every((id) => known.ahead.includes(id));
    if (haveMet && known.isSettled && story.isSettled) return;
    const there = order <= 0 ? known.next() : undefined;
    const step = order >= 0 ? story.next() : undefined;
    // A rewind of the chat alone leaves an op in reach whose files no longer count, and the other way round.
    if (step && !(there && (there.files || !step.files || seen.behind.length > 0))) yield step;
  }
}

/** Which halves of its point an op changed. */
export function changedBy(
  history: History,
  { parents: [parent], tree, chat }: Point,
): { files: boolean; chat: boolean } {
  const before = parent === undefined ? undefined : history.point(parent);
  return { files: before?.tree !== tree, chat: before?.chat !== chat };
}

/** Who changed files or replied in what `theirs` brings. Those who only asked count when nobody else is named. */
export function authorsOf(history: History, ours: Point, theirs: Point): string[] {
  const [workers, askers] = [new Set<string>(), new Set<string>()];
  for (const { point } of stepsBeyond(history, ours, theirs)) {
    const { id, author, kind } = point;
    if (author === null) continue;
    const role = kind === "message.appended" ? messageIn(history.reading(id))?.role : undefined;
    if (changedBy(history, point).files || role === "assistant" || role === "tool") workers.add(author);
    else if (role) askers.add(author);
  }
  const isNamed = [...workers].some((author) => author !== OUTSIDE.author);
  return [...new Set([...workers, ...(isNamed ? [] : askers)])].sort();
}
