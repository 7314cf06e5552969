import { conversationAt, type History, type Point, pairCalls, unitsOf } from "@respool/model";
import { type Agent, writeTranscript } from "@respool/transcripts";
import type { Call } from "../call.ts";
import { messagesAt, type Said } from "../read/context.ts";
import { nameOf } from "../read/sessions.ts";
import type { Scope } from "../scope.ts";
import { readingsOf } from "../secrets/restore.ts";
import { type Link, nativeIn, nativeLine } from "./native-line.ts";

/** The conversation at a point as an agent's session file: its own records while they hold, and new rows from there on. */
export async function exportTranscript(
  scope: Scope,
  { work }: Call,
  { at, format, secrets = true }: { at?: string; format: Agent; secrets?: boolean },
): Promise<Iterable<string>> {
  const { history } = scope.log;
  const point = scope.resolve(at);
  work.begin("Exporting");
  const readings = readingsOf(scope, secrets);
  const line = await nativeLine(history, readings, point, format, work);
  const last = line.at(-1);
  // A transcript that is as it was imported goes back as it came, and is never in memory at once.
  const isWhole = last?.isEnd === true && isSameChat(history, last.point, point);
  const messages = isWhole ? [] : messagesAt(history, point, undefined, readings);
  const { links, covered } = isWhole ? { links: line, covered: 0 } : prefixOf(history, line, messages);

  function* records(): Generator<string> {
    for (const link of links) yield* nativeIn(readings, link.point.id)?.records ?? [];
  }
  const frame = links.findLast((link) => link.frame)?.frame;
  const target = {
    seed: point.id,
    cwd: scope.at?.dir ?? "/",
    name: nameOf(scope.log) ?? scope.log.id,
    time: messages[0]?.time ?? point.time ?? 0,
  };
  return writeTranscript(format, { records: records(), frame, messages, covered }, target);
}

function isSameChat(history: History, a: Point, b: Point): boolean {
  const listed = (point: Point): string => `${conversationAt(history, point).map(({ entry }) => entry.message)}`;
  return a.chat === b.chat || listed(a) === listed(b);
}

/** The most links whose conversation starts `messages`, and stops after a whole unit that has all its results. */
function prefixOf(history: History, line: Link[], messages: readonly Said[]): { links: Link[]; covered: number } {
  const open = pairCalls(messages).flatMap(({ call, result }) => (result ? [] : [call.message]));
  const closed = unitsOf(messages).filter(({ start, end }) => !open.some((index) => index >= start && index < end));
  const stops = new Set(closed.map(({ end }) => end));
  // A conversation that matches but for its start rules out the others that share that start.
  let limit = messages.length;
  for (const [index, { point, midway }] of [...line.entries()].reverse()) {
    const cell = point.chat === null ? undefined : history.cell(point.chat);
    if (midway || !cell || cell.length > limit || !stops.has(cell.length)) continue;
    if (messages[cell.length - 1]?.entry.message !== cell.message) continue;
    const differs = conversationAt(history, point).findIndex(
      ({ entry }, place) => entry.message !== messages[place]?.entry.message,
    );
    if (differs < 0) return { links: line.slice(0, index + 1), covered: cell.length };
    limit = differs;
  }
  return { links: [], covered: 0 };
}
