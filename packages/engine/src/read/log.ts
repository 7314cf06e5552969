import { hashSchema, type OpId, type Step, Story } from "@respool/model";
import { z } from "zod";
import type { Scope } from "../scope.ts";
import { readCursor, writeCursor } from "./cursor.ts";
import { type OpSummary, summarize } from "./summary.ts";

const DEFAULT_LIMIT = 100;

export interface LogRequest {
  all?: boolean;
  limit?: number;
  cursor?: string;
}

interface Page {
  ids: OpId[];
  next: string | null;
}

/** One page of ops, newest first: the story of the current point, or with `all` every op in the order it came. */
export function log(
  scope: Scope,
  { all, limit = DEFAULT_LIMIT, cursor }: LogRequest,
): { ops: OpSummary[]; next: string | null; head: OpId } {
  const { ids, next } = (all ? pageOfAll : pageOfStory)(scope, limit, cursor);
  return { ops: ids.map((id) => summarize(scope.log.history, id)), next, head: scope.head.id };
}

function knownOp({ log }: Scope): z.ZodType<OpId> {
  return hashSchema.refine((id) => log.history.findPoint(id) !== undefined);
}

function pageOfAll(scope: Scope, limit: number, cursor?: string): Page {
  const { index } = scope.log;
  const after = cursor === undefined ? undefined : index.seqOf(readCursor(cursor, knownOp(scope)));
  const ids = index.before(after ?? Number.MAX_SAFE_INTEGER, limit + 1).map(({ id }) => id);
  return { ids: ids.slice(0, limit), next: ids.length > limit ? writeCursor(ids[limit - 1]) : null };
}

function pageOfStory(scope: Scope, limit: number, cursor?: string): Page {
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
  const story = new Story(scope.log.history, from);
  const ids: OpId[] = [];
  while (ids.length < limit) {
    const step = story.next();
    if (!step) break;
    if (stillCounts(step)) ids.push(step.point.id);
  }
  return { ids, next: story.peek() ? writeCursor(story.bookmark()) : null };
}

/** A partial rewind takes back only the messages, or only the file changes. */
function stillCounts({ point, chat, files }: Step): boolean {
  return point.kind === "message.appended" || point.kind.startsWith("context.")
    ? chat
    : point.kind === "file.patched"
      ? files
      : chat || files;
}
