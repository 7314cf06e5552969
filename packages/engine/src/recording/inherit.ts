import { conversationAt, messageIn, type OpId, previewOf } from "@respool/model";
import type { Heard } from "@respool/transcripts";
import type { Scope } from "../scope.ts";
import { readingsOf } from "../secrets/restore.ts";
import { nativeIn } from "../transcript/native-line.ts";
import type { Recorder } from "./recorder.ts";

/** An export may leave out or reorder a few messages, but never many in a row. */
const LOOK_AHEAD = 20;
/** How many of a folder's conversations are searched for a fork's original. */
const RECENT = 1000;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Ties the rows of an export of the head to the messages that they were written from. Call in a transaction. */
export function inheritExport(scope: Scope, recorder: Recorder, heard: readonly Heard[]): void {
  const { log, head } = scope;
  const { history } = log;
  // Only Pi keeps its rows' ids in an export, and has ids that no other conversation repeats.
  const recorded = recorder.row.agent === "pi" ? recordedRows(scope, "pi") : new Map<string, OpId>();
  // An export has its secrets, unless it was asked not to.
  const readings = [readingsOf(scope, true), history];
  const shown = conversationAt(history, head).map(({ op, entry }) => ({
    op,
    previews: readings
      .flatMap((way) => messageIn(way.reading(entry.message))?.content ?? [])
      .map((block) => previewOf([block])),
  }));
  const places = new Map(shown.map(({ op }, place) => [op, place]));
  let next = 0;
  let op: OpId | undefined;
  for (const [index, one] of heard.entries()) {
    // An agent's own file has its summary after what that kept, and also the messages that it replaced.
    const own = recorded.get(one.name);
    if (own) {
      next = Math.max(next, (places.get(own) ?? -1) + 1);
      op = own;
      recorder.adopt(one.name, own);
      continue;
    }
    const block = one.kind === "back" ? undefined : one.message.content.find(({ type }) => type !== "thinking");
    const preview = block && previewOf([block]);
    const found = shown.slice(next, next + LOOK_AHEAD).findIndex(({ previews }) => previews.includes(preview ?? ""));
    if (found >= 0) next += found + 1;
    op = (index === heard.length - 1 ? shown.at(-1) : shown[next - 1])?.op ?? op;
    recorder.adopt(one.name, op ?? head.id);
  }
}

/** The op of each row that was recorded from this agent under an id of its own. */
function recordedRows({ log }: Scope, agent: string): Map<string, OpId> {
  const rows = new Map<string, OpId>();
  for (const id of log.index.all()) {
    const native = nativeIn(log.history, id);
    if (native?.agent === agent && native.row && !native.row.startsWith("#")) rows.set(native.row, id);
  }
  return rows;
}

/**
 * Gives a fork the history of the conversation that it left: the same ops if they are in its session, and otherwise
 * its own, with the same files. Gives the rows that are new. Call in a transaction.
 */
export function inheritFork(scope: Scope, recorder: Recorder, heard: readonly Heard[], forkOf: string): Heard[] {
  const { recordings, sessions, shares } = scope.engine.store;
  const original = recordings.named(recorder.row.agent, forkOf).find(({ folder }) => folder === recorder.row.folder);
  // A shared session takes nothing from a private one.
  if (original?.session !== scope.log.id && shares.find(scope.log.id)) return [...heard];
  const { tree } = scope.head;
  let count = 0;
  for (const one of heard) {
    const op = original && recordings.tied(original.key, one.name);
    if (!op) break;
    const { history } = sessions.get(original.session);
    const { body } = history.reading(op);
    if (original.session === scope.log.id) recorder.adopt(one.name, op);
    else recorder.add(one, ("late" in body && body.late) || "imported" in body ? undefined : history.point(op).tree);
    count++;
  }
  recorder.setTree(tree);
  return heard.slice(count);
}

/**
 * The conversation that a new one's first rows were copied from, for an agent that does not say. Only a UUID is taken to
 * name one row everywhere. Of a conversation and its forks, the one that has the most of the rows is the original.
 */
export function originalOf({ engine }: Scope, { row }: Recorder, heard: readonly Heard[]): string | undefined {
  if (row.last !== null || row.subagent || !UUID.test(heard[0]?.name ?? "")) return undefined;
  const { recordings } = engine.store;
  const others = recordings
    .recent(row.folder, RECENT)
    .filter(({ agent, key }) => agent === row.agent && key !== row.key);
  const shared = others.map(({ key }) => {
    const count = heard.findIndex(({ name }) => !recordings.tied(key, name));
    return count < 0 ? heard.length : count;
  });
  return others[shared.indexOf(Math.max(1, ...shared))]?.id;
}
