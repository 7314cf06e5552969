import { type Mark, type RecordingRow, Work } from "@respool/store";
import type { Heard } from "@respool/transcripts";
import { withBrief } from "../brief/on-resume.ts";
import { type Call, OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { tryToFollow } from "../move/follow.ts";
import { attach } from "./attach.ts";
import { hear } from "./hear.ts";
import { addAll, captureFor, catchUpWith, commit, finishTurn, type Listening, listen } from "./listen.ts";
import { UNTIL_MARKED } from "./marks.ts";
import { newsFor } from "./news.ts";
import { noticeOf } from "./notice.ts";
import type { Recorded, Report } from "./report.ts";

/**
 * Takes one report from a running agent. The folder is captured at once, and the capture is kept as a mark until the
 * transcript, which lags, brings the message that it belongs to.
 */
export async function record(engine: Engine, call: Call, report: Report): Promise<Recorded> {
  const { scope, key } = await engine.turns.run(`record ${report.agent} ${report.id}`, () =>
    // The first capture of a large folder may outlast the agent's patience, and must still end.
    attach(engine, { author: call.author, work: new Work() }, report),
  );
  return listen(scope, key, async (listening) => {
    const { recorder, tail, folder } = listening;
    const { row } = recorder;
    tail.require(report.rows?.from ?? 0);
    const mark = await capture(listening, call, report);
    const { heard, fresh } = await hear(listening, report);
    if (report.event === "start") row.state = "ended";
    // No prompt comes with a `start` after a gap: whatever is last in the transcript was said during it.
    if (report.event === "start" && listening.missedSince !== undefined) await addAll(listening, fresh);
    await (mark?.event === "prompt" ? beginTurn(listening, fresh, mark) : goOn(listening, fresh, mark));
    if (report.at !== undefined) row.last = report.at === null ? null : (tail.live.saidBy(report.at) ?? null);
    if (mark?.event === "prompt")
      await tryToFollow(scope, folder, { author: row.author, work: listening.work }, { credit: OUTSIDE });

    // An export that is handed over says nothing of whether the agent's hooks work.
    if (!report.resumes) row.active = engine.clock();
    else row.briefDue = 1;
    row.state = STATES[report.event] ?? (row.state === "finished" ? "ended" : row.state);
    // An agent that has stopped waiting would never hear it.
    const notice = report.tell && !row.subagent && !call.work.signal?.aborted ? tell(listening, report.tell) : null;
    commit(listening, () => {}, true);
    lookAgain(engine, row);

    const ties = report.rows ? tiesOf(listening, heard) : [];
    return {
      session: row.session,
      author: row.author,
      dir: folder.dir,
      head: scope.head.id,
      ties,
      notice,
    };
  });
}

const STATES: Partial<Record<Report["event"], RecordingRow["state"]>> = {
  prompt: "running",
  before: "running",
  after: "running",
  end: "ended",
};

/** The mark of a report, if it has one. */
async function capture(
  listening: Listening,
  call: Call,
  { event, call: tool }: Report,
): Promise<Omit<Mark, "seq"> | undefined> {
  if (event === "rows") return undefined;
  const kind = event === "start" ? "prompt" : event;
  const now = await captureFor(listening, kind);
  if (event !== "before" && event !== "after") listening.recorder.leases.endAll();
  // If the agent has gone ahead, the capture may be of a later moment than it reported.
  call.work.throwIfCancelled();
  return { event: kind, call: tool, ...now };
}

function addMark(listening: Listening, mark: Omit<Mark, "seq">): void {
  const { recorder } = listening;
  const added = commit(listening, () => recorder.mark(mark));
  if (recorder.row.lateUntil === UNTIL_MARKED) recorder.row.lateUntil = added.seq;
  if (added.event === "before") recorder.leases.begin(added);
  if (added.event === "after") recorder.leases.finish(added);
}

/** The last turn is recorded first, so that only the prompt comes after what was edited since. */
async function beginTurn(listening: Listening, heard: Heard[], mark: Omit<Mark, "seq">): Promise<void> {
  const { recorder, tail } = listening;
  const prompts = heard.findLastIndex((one) => one.kind !== "message" || one.message.role !== "user") + 1;
  await addAll(listening, heard.slice(0, prompts));
  // A prompt may also be slipped into a turn whose rows are still on their way.
  const isBetweenTurns = recorder.row.state !== "running" || !recorder.awaitsRows;
  const held = isBetweenTurns ? [...tail.live.flush()] : [];
  if (held.length > 0) await addAll(listening, [...heard.splice(prompts), ...held]);
  addMark(listening, mark);
  if (isBetweenTurns) commit(listening, () => recorder.closeMarks());
  await addAll(listening, heard.slice(prompts));
}

async function goOn(listening: Listening, heard: Heard[], mark: Omit<Mark, "seq"> | undefined): Promise<void> {
  // Of a backlog, only the last reply can be the one that has just ended.
  const earlier = mark?.event === "end" ? heard.slice(0, -1) : [];
  await addAll(listening, earlier);
  if (mark) addMark(listening, mark);
  await addAll(listening, heard.slice(earlier.length));
  if (mark?.event === "end" && !listening.recorder.awaitsRows) await finishTurn(listening);
}

/** A row that was withheld has no op of its own. */
function tiesOf({ scope, recorder }: Listening, heard: readonly Heard[]): Recorded["ties"] {
  const first = scope.log.index.first()?.id;
  return heard.flatMap(({ name }) => {
    const op = recorder.tied(name);
    return op && op !== first ? [{ row: name, op }] : [];
  });
}

function tell({ scope, recorder: { row } }: Listening, what: "all" | "files"): string | null {
  const news = newsFor(scope, row, what === "files");
  row.told = scope.head.id;
  return withBrief(scope, row, noticeOf(scope.log.history, news));
}

function lookAgain(engine: Engine, row: RecordingRow): void {
  engine.tails.lookAgain(row.key, (isLast) => catchUpWith(engine, row, isLast ? "last" : "waiting"));
}
