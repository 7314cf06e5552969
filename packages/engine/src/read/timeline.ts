import { type OpId, type Point, type Standing, standingsOf, TURNING_KINDS } from "@respool/model";
import type { Call } from "../call.ts";
import { isLive, type Scope } from "../scope.ts";
import { type TimelineOp, timelineOp } from "./timeline-op.ts";

const DEFAULT_LIMIT = 300;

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
