import { type OpId, type Point, previewOf, type Standing, standingsOf, subjectOf, TURNING_KINDS } from "@respool/model";
import type { Call } from "../call.ts";
import { isLive, type Scope } from "../scope.ts";
import { messageShownBy, type OpSummary, summarize } from "./summary.ts";

const DEFAULT_LIMIT = 300;

export interface TimelineOp extends OpSummary, Standing {
  /** A message's tool calls, and the ids of the calls that it answers. */
  calls?: { id: string; name: string; subject: string }[];
  results?: string[];
  /** What it says besides, on one line. */
  words?: string;
}

export interface Timeline {
  total: number;
  start: number;
  ops: TimelineOp[];
  /** The joins that are some branch's point, and are not in the log yet. */
  joins: TimelineOp[];
}

/** A stretch of all the session's ops, oldest first, each with what has become of it. By default, the newest. */
export async function timeline(
  scope: Scope,
  call: Call,
  { start: asked, limit = DEFAULT_LIMIT }: { start?: number; limit?: number },
): Promise<Timeline> {
  const { log } = scope;
  const { history } = log;
  const tips = log
    .branches()
    .filter(({ name, heads }) => heads.length > 1 && isLive(log, name))
    .map(({ name }) => scope.on(name).tip);
  const total = log.ranks.count();
  const start = Math.min(asked ?? Math.max(0, total - limit), total);
  const arrivals = log.ranks.from(start, limit);
  const points = arrivals.map(({ id }) => history.point(id));
  const standings = await standingsIn(scope, call, points, arrivals[0]?.seq ?? Number.POSITIVE_INFINITY);
  return {
    total,
    start,
    ops: points.map(({ id }) => ({ ...timelineOp(scope, id), ...standings.get(id) })),
    joins: start + points.length < total ? [] : tips.map(({ id }) => timelineOp(scope, id)),
  };
}

async function standingsIn({ log }: Scope, call: Call, points: Point[], since: number): Promise<Map<OpId, Standing>> {
  const turns: Point[] = [];
  for (const id of log.index.ofKinds(TURNING_KINDS)) {
    if ((log.index.seqOf(id) ?? 0) < since) break;
    turns.push(log.history.point(id));
  }
  const all = new Map<OpId, Standing>();
  for (const name of new Set(points.map(({ branch }) => branch))) {
    const own = (among: Point[]): Point[] => among.filter(({ branch, problem }) => branch === name && !problem);
    const search = standingsOf(log.history, own(points), own(turns));
    let step = search.next();
    for (; !step.done; step = search.next()) await call.work.advance();
    for (const [id, standing] of step.value) all.set(id, standing);
  }
  return all;
}

function timelineOp({ log: { history } }: Scope, id: OpId): TimelineOp {
  const summary = summarize(history, id);
  const content = (summary.role && messageShownBy(history, id)?.content) || [];
  const calls = content.flatMap((block) =>
    block.type === "tool-call" ? { id: block.id, name: block.name, subject: subjectOf(block.input) } : [],
  );
  const results = content.flatMap((block) => (block.type === "tool-result" ? block.id : []));
  if (calls.length + results.length === 0) return summary;
  const words = previewOf(content.filter(({ type }) => type === "text" || type === "image"));
  return {
    ...summary,
    preview: previewOf(content.filter(({ type }) => type === "tool-call" || type === "tool-result")),
    ...(calls.length > 0 && { calls }),
    ...(results.length > 0 && { results }),
    ...(words && { words }),
  };
}
