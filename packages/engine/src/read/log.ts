import { hashSchema, INTO_MERGES, type OpId, type Point, Story, stillCounts } from "@respool/model";
import { z } from "zod";
import type { Call } from "../call.ts";
import type { Scope } from "../scope.ts";
import { readCursor, writeCursor } from "./cursor.ts";
import { filterOf, type LogFilters } from "./log-filter.ts";
import { type OpSummary, summarize } from "./summary.ts";

const DEFAULT_LIMIT = 100;

export interface LogRequest extends LogFilters {
  all?: boolean;
  limit?: number;
  cursor?: string;
}

/** Ops in the log's order. `cursor` gives the place just after the latest that was taken. */
interface Walk {
  points: Iterable<Point>;
  cursor(): string;
}

/**
 * One page of ops, newest first: the story of the current point, or with `all` every op in the order it came. A
 * filtered story goes into merged branches too, since that is where their authors' work is.
 */
export async function log(
  scope: Scope,
  { work }: Call,
  { all, limit = DEFAULT_LIMIT, cursor, ...filters }: LogRequest,
): Promise<{ ops: OpSummary[]; next: string | null; head: OpId }> {
  const head = scope.head.id;
  const passes = filterOf(scope, filters);
  const walk = all ? walkAll(scope, limit + 1, cursor) : walkStory(scope, passes !== undefined, cursor);
  const ops: OpSummary[] = [];
  let next: string | null = null;
  for (const point of walk.points) {
    if (passes) await work.advance();
    if (passes && !passes(point)) continue;
    if (next !== null) return { ops, next, head };
    if (ops.push(summarize(scope.log.history, point.id)) === limit) next = walk.cursor();
  }
  return { ops, next: null, head };
}

function knownOp({ log }: Scope): z.ZodType<OpId> {
  return hashSchema.refine((id) => log.history.findPoint(id) !== undefined);
}

function walkAll(scope: Scope, batch: number, cursor?: string): Walk {
  const { index, history } = scope.log;
  let last = cursor === undefined ? undefined : readCursor(cursor, knownOp(scope));
  function* points(): Generator<Point> {
    let page = index.before((last ? index.seqOf(last) : undefined) ?? Number.MAX_SAFE_INTEGER, batch);
    for (; page.length > 0; page = index.before(page.at(-1)?.seq ?? 0, Math.max(batch, DEFAULT_LIMIT))) {
      for (const { id } of page) {
        last = id;
        yield history.point(id);
      }
    }
  }
  return { points: points(), cursor: () => writeCursor(last) };
}

function walkStory(scope: Scope, intoMerges: boolean, cursor?: string): Walk {
  const from =
    cursor === undefined
      ? scope.head.id
      : readCursor(
          cursor,
          z.object({
            frontier: z.array(z.tuple([knownOp(scope), z.int()])),
            inverted: z.array(hashSchema),
            passed: z.array(z.tuple([knownOp(scope), z.int()])),
          }),
        );
  const story = new Story(scope.log.history, from, intoMerges ? INTO_MERGES : undefined);
  function* points(): Generator<Point> {
    for (let step = story.next(); step; step = story.next()) if (stillCounts(step)) yield step.point;
  }
  return { points: points(), cursor: () => writeCursor(story.bookmark()) };
}
