import type { Folder } from "@respool/checkout";
import { present } from "@respool/model";
import { type Mark, type RecordingRow, Work } from "@respool/store";
import type { Heard } from "@respool/transcripts";
import { OUTSIDE } from "../call.ts";
import { advanceFolder } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { scopeOf } from "./attach.ts";
import { backlogHolder, isSetAside } from "./backlog.ts";
import { takeGap } from "./gaps.ts";
import { inheritFork, originalOf } from "./inherit.ts";
import { UNTIL_MARKED } from "./marks.ts";
import { Recorder } from "./recorder.ts";
import { isAbandoned } from "./recordings.ts";
import type { Tail } from "./tail.ts";

const BATCH = 32;

/** One recording, with its folder to itself. */
export interface Listening {
  scope: Scope;
  folder: Folder;
  recorder: Recorder;
  tail: Tail;
  /** When the gap began that has just been found, if one has. */
  missedSince: number | undefined;
  /** Never cancelled: rows that were read must be recorded, whether or not anyone waits. */
  work: Work;
}

export function listen<T>(scope: Scope, key: number, task: (listening: Listening) => Promise<T>): Promise<T> {
  const { store, tails } = scope.engine;
  return scope.exclusive(async (folder) => {
    const row = present(store.recordings.get(key), "a recording");
    const recorder = new Recorder(scope, row);
    try {
      const missedSince = takeGap(scope.engine, recorder);
      return await task({
        missedSince,
        scope,
        folder: present(folder ?? undefined, "a folder"),
        recorder,
        tail: tails.of(row),
        work: new Work(),
      });
    } catch (error) {
      // It may have read past what was stored.
      tails.forget(key);
      throw error;
    }
  });
}

/** A transcript can be read again, so these commits are not waited for. */
export function commit<T>({ scope, recorder }: Listening, change: () => T, durable = false): T {
  return scope.engine.store.transaction(() => {
    const result = change();
    recorder.save();
    return result;
  }, durable);
}

/** Stores the folder as it is now, for all its sessions to record later. With no lease, only what follows a tool is the agent's. */
export async function captureFor(
  { scope: { engine, log }, folder, recorder, work }: Listening,
  event: Mark["event"],
): Promise<Pick<Mark, "capture" | "tree" | "git">> {
  const tree = await folder.observe(work);
  recorder.leases.endGrace();
  const agent = { author: recorder.row.author, session: log.id };
  const credit = engine.leases.creditFor(folder.id, agent, event === "after" ? agent : OUTSIDE);
  engine.store.transaction(() => advanceFolder({ engine }, folder, tree, credit), false);
  return { capture: folder.captured, tree, git: folder.git() };
}

/** What is new in a transcript. */
export function readBacklog({ scope, recorder, tail, work }: Listening, transcript: string): Promise<Heard[]> {
  const hold = backlogHolder(scope, (name) => recorder.tied(name) !== undefined);
  return tail.read(transcript, work, hold);
}

export async function addAll(listening: Listening, heard: readonly Heard[]): Promise<void> {
  const { scope, recorder, tail, work } = listening;
  const { row } = recorder;
  const original = originalOf(scope, recorder, heard);
  if (original) commit(listening, () => inheritFork(scope, recorder, heard, original));
  // These tools ran with no hooks, or their rows came after their marks were given up.
  if (row.state !== "running" && !recorder.hasMarks && heard.some((one) => callsTool(one) && !recorder.tied(one.name)))
    row.lateUntil = UNTIL_MARKED;
  for (let at = 0; at < heard.length; ) {
    const batch = heard.slice(at, at + BATCH);
    // A long row ends its batch, which keeps each commit short.
    batch.length = batch.findIndex(isSetAside) + 1 || batch.length;
    at += batch.length;
    const fresh = batch.filter(({ name }) => !recorder.tied(name));
    // A reply that was recorded in two parts is one when its file is read again. That is no fork.
    if (fresh[0] && row.transcript && row.last && tail.live.saidBy(row.last) === undefined) row.last = fresh[0].after;
    if (fresh.length > 0) commit(listening, () => fresh.map((one) => recorder.add(one)));
    await work.advance();
  }
}

function callsTool(heard: Heard): boolean {
  return heard.kind === "message" && heard.message.content.some(({ type }) => type === "tool-call");
}

/** Records the reply that was held back in case it grew, and the files after it. */
export async function finishTurn(listening: Listening): Promise<void> {
  const { recorder, tail } = listening;
  await addAll(listening, [...tail.live.flush()]);
  if (recorder.hasMarks || (recorder.row.lateUntil ?? UNTIL_MARKED) !== UNTIL_MARKED)
    commit(listening, () => recorder.closeMarks());
}

/**
 * A look at a transcript is `waiting` for more rows, or takes a turn that has ended as `over`, or is the `last` until
 * the next report, or has to `cut short` even a running turn, because the session is about to move.
 */
export type Patience = "waiting" | "over" | "last" | "cut short";

/** Records what a transcript has gained since its agent last reported. */
export function catchUpWith(engine: Scope["engine"], known: RecordingRow, asked: Patience): Promise<void> {
  return listen(scopeOf(engine, known), known.key, async (listening) => {
    const { recorder, tail } = listening;
    const { row } = recorder;
    if (row.state === "finished") return;
    const heard = row.transcript ? await readBacklog(listening, row.transcript) : [];
    await creditCutShort(listening, heard);
    await addAll(listening, heard);
    // Also where the last look was lost with its daemon. Otherwise each request would read this transcript, for ever.
    const isOver = isAbandoned(engine, row);
    const patience = isOver ? "last" : asked;
    if (isOver) row.state = "ended";
    if (row.state === "ended" && (patience !== "waiting" || !recorder.awaitsRows)) await finishTurn(listening);
    else if (patience === "cut short") await addAll(listening, [...tail.live.flush()]);
    if (row.state === "ended" && patience === "last") commit(listening, () => (row.state = "finished"));
  });
}

/** An interrupted tool has a result and no last report. What it wrote is captured before that result ends its lease. */
async function creditCutShort(listening: Listening, heard: readonly Heard[]): Promise<void> {
  const { recorder } = listening;
  const blocks = heard.flatMap((one) => (one.kind === "message" ? one.message.content : []));
  // A result that is no error is of a command that has yielded, and still runs.
  const ids = blocks.flatMap((block) =>
    block.type === "tool-result" && block.isError && recorder.leases.isRunning(block.id) ? [block.id] : [],
  );
  if (ids.length === 0) return;
  const now = await captureFor(listening, "after");
  commit(listening, () => {
    for (const id of ids) recorder.mark({ event: "after", call: { id, name: "" }, ...now });
  });
}

/** Brings a session up to date with its running agents, before a request reads it or `moves` it. */
export async function catchUp({ engine, log }: Scope, moves: boolean): Promise<void> {
  for (const row of engine.store.recordings.unfinished(log.id)) {
    // A transcript that cannot be read is its agent's next report's to tell of, and must not stop a rewind.
    await catchUpWith(engine, row, moves ? "cut short" : "over").catch(() => {});
  }
}
