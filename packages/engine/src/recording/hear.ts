import { present } from "@respool/model";
import type { Heard } from "@respool/transcripts";
import { realPath } from "../host-paths.ts";
import { inheritExport, inheritFork, originalOf } from "./inherit.ts";
import { commit, type Listening, readBacklog } from "./listen.ts";
import { UNTIL_MARKED } from "./marks.ts";
import type { Report } from "./report.ts";

/**
 * Reads the rows that a report brings. A conversation's first may have a past, which is inherited, or late, or withheld
 * from a shared session. `fresh` is what a fork did not inherit.
 */
export async function hear(listening: Listening, report: Report): Promise<{ heard: Heard[]; fresh: Heard[] }> {
  const { scope, recorder, tail } = listening;
  const { row } = recorder;
  const isNew = row.last === null && row.lateUntil === UNTIL_MARKED;
  const isFirstReport = isNew && row.active === 0;
  // Some agents name their transcript only with the first prompt, though they have opened an old one.
  const isFirstLook = row.last === null && !row.transcript && !!report.transcript && report.event === "prompt";
  const isShared = !row.subagent && scope.engine.store.shares.find(row.session) !== undefined;
  if (report.transcript) row.transcript = realPath(report.transcript);

  const heard = report.rows
    ? tail.take(report.rows)
    : row.transcript
      ? await readBacklog(listening, row.transcript)
      : [];
  if (report.event === "start" || isFirstLook || (isFirstReport && isShared)) heard.push(...tail.live.flush());
  const hasPast = isFirstReport || (isFirstLook && heard.some((one) => roleOf(one) === "assistant"));
  const fresh = commit(listening, () => {
    if (report.resumes) inheritExport(scope, recorder, heard);
    const original = isNew || hasPast ? (report.forkOf ?? originalOf(scope, recorder, heard)) : undefined;
    const own = original ? inheritFork(scope, recorder, heard, original) : heard;
    if (hasPast) row.lateUntil = UNTIL_MARKED;
    if (hasPast && isShared) withholdPast(listening, own, report.event);
    return own;
  });
  return { heard, fresh };
}

/** Ties what was said elsewhere to the session's first op, so that it is passed over whenever it is read. */
function withholdPast(
  { scope, recorder, missedSince }: Listening,
  heard: readonly Heard[],
  event: Report["event"],
): void {
  const first = present(scope.log.index.first(), "its first op").id;
  const isPast = (one: Heard): boolean => {
    if (missedSince !== undefined && one.time !== undefined) return one.time < missedSince;
    // A prompt's row may come with its report.
    return event === "start" || roleOf(one) !== "user";
  };
  for (const { name } of heard.slice(0, heard.findLastIndex(isPast) + 1))
    if (!recorder.tied(name)) recorder.adopt(name, first);
}

function roleOf(heard: Heard): string | undefined {
  return heard.kind === "message" ? heard.message.role : undefined;
}
