import {
  bitOf,
  type Change,
  diffChats,
  divergedOps,
  type Entry,
  effectAt,
  type History,
  type OpId,
  type Point,
  sameEntry,
} from "@respool/model";
import type { RecordingRow } from "@respool/store";
import { OUTSIDE } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { conflictedPaths } from "../read/conflicts.ts";
import type { Scope } from "../scope.ts";

/** How a session has moved under an agent. What was done and then undone is no news. */
export interface News {
  takenBack: OpId[];
  arrived: OpId[];
  files: ChangedPath[];
  conflicts: string[];
}

const [TOLD, HEAD, SPOKEN] = [bitOf(0), bitOf(1), bitOf(2)];

/**
 * What has happened since the agent was last told, other than by its own hand or by edits between its tools. With
 * `followsChat` the agent's context is the log's, so only files that moved without the chat are news.
 */
export function newsFor({ engine, log, head }: Scope, recording: RecordingRow, followsChat: boolean): News {
  const { history } = log;
  const told = history.point(recording.told);
  const isOwn = (op: OpId): boolean => engine.store.recordings.isTied(recording.key, op);
  const believed = new Map<string, Entry | null>();
  const [said, accounted] = [new Set<OpId>(), new Set<OpId>()];

  const spoken = recording.last === null ? undefined : engine.store.recordings.tied(recording.key, recording.last);
  for (const { point, seenBy } of divergedOps(history, [told.id, head.id, spoken ?? told.id])) {
    const [isKnown, isHere] = [(seenBy & TOLD) !== 0n, (seenBy & HEAD) !== 0n];
    if (isKnown && isHere) continue;
    // What was done on a branch that it has been switched to did not happen before its eyes, whoever did it.
    const wasThere = followsChat || point.branch === told.branch || (seenBy & SPOKEN) !== 0n;
    const { added, removed, changes } = effectAt(history, point);
    if (point.kind === "message.appended") {
      if (!isKnown && isOwn(point.id)) said.add(point.id);
    } else if (!isHere) {
      // The checkout has left this op's branch.
      if (!followsChat) for (const { path, after } of changes) believed.set(path, after);
    } else if (isOwn(point.id) || point.kind === "context.compacted") {
      for (const { message } of [...added, ...removed]) accounted.add(message);
    } else if (followsChat && added.length + removed.length > 0 && point.kind.startsWith("session.")) {
      for (const { path } of changes) believed.delete(path);
    } else if (!wasThere || !isSeenHappening(history, point, recording.author)) {
      for (const { path, before } of changes) if (!believed.has(path)) believed.set(path, before);
    }
  }

  const files = [...believed].flatMap(([path, before]): Change[] => {
    const after = history.trees.entry(head.tree, path);
    return sameEntry(before, after) ? [] : [{ path, before, after }];
  });
  const { added, removed } = diffChats(history, told.chat, head.chat);
  const [came, went] = [added, removed].map((entries) => new Set(entries.map(({ message }) => message))) as [
    Set<OpId>,
    Set<OpId>,
  ];
  const chat = (messages: OpId[]): OpId[] => (followsChat ? [] : messages.filter((op) => !accounted.has(op)));
  const known = new Set(conflictedPaths(history.trees, told.tree).map(({ path }) => path));
  return {
    takenBack: chat([...went, ...said].filter((op) => !came.has(op))),
    arrived: chat([...came].filter((op) => !went.has(op) && !said.has(op))),
    files: changedPaths(files),
    conflicts: conflictedPaths(history.trees, head.tree).flatMap(({ path }) => (known.has(path) ? [] : [path])),
  };
}

/** The agent's own edits, and those that people make beside it, as they do with no recorder. */
function isSeenHappening(history: History, { id, kind, author }: Point, agent: string): boolean {
  if (kind !== "file.patched" || (author !== agent && author !== OUTSIDE.author)) return false;
  return !("session" in history.reading(id).body);
}
