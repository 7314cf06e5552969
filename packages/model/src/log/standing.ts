import { LRUCache } from "lru-cache";
import { divergedOps } from "./divergence.ts";
import { comparePoints, Frontier } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { Kind, OpId, Part } from "./op.ts";
import { type Step, Story, stillCounts } from "./story.ts";
import { pointBefore } from "./undo-stack.ts";

/** The kinds that can take other ops out of a branch's story, or bring them back. */
export const TURNING_KINDS: readonly Kind[] = [
  "session.rewound",
  "session.undone",
  "session.redone",
  "branch.reset",
  "branch.created",
];

/** What has become of an op on its own branch. One that stands has neither field. */
export interface Standing {
  /** What was taken back where it stands. With a part, the op belongs to that part. */
  rewound?: Part | "all";
  undone?: true;
}

/** An op and its past never change, so this holds in any session. */
const reaches = new LRUCache<OpId, number>({ max: 20_000 });

/**
 * Finds which of `points`, all of one branch, no longer stand. `turns` has that branch's ops of `TURNING_KINDS` that
 * are no older than they are. It reads back only from the last turn that bears on them, and not from the head.
 */
export function* standingsOf(
  history: History,
  points: readonly Point[],
  turns: readonly Point[],
): Generator<undefined, Map<OpId, Standing>> {
  const generations = points.map(({ generation }) => generation);
  const floor = Math.min(...generations);
  let horizon = Math.max(...generations);
  const bearing: Point[] = [];
  for (const turn of turns.toSorted(comparePoints)) {
    if (reachOf(history, turn) <= horizon) {
      bearing.push(turn);
      horizon = Math.max(horizon, turn.generation);
    }
    yield;
  }

  const wanted = new Set(points.map(({ id }) => id));
  const unseen = new Set(bearing.map(({ id }) => id));
  const standings = new Map<OpId, Standing>();
  // A turn speaks for all turns in its past. Concurrent ones each have their say.
  for (const turn of bearing.reverse()) {
    if (!unseen.has(turn.id)) continue;
    const [story, past] = [new Story(history, turn.id), new Frontier(history)];
    past.add(turn.id, 1n);
    for (let [point] = past.take() ?? []; point && point.generation >= floor; [point] = past.take() ?? []) {
      for (const parent of point.parents) past.add(parent, 1n);
      unseen.delete(point.id);
      const standing = standingOf(stepAt(story, point));
      if (standing && wanted.has(point.id)) standings.set(point.id, standing);
      yield;
    }
  }
  return standings;
}

/** Moves a story on to `point`, and gives that step if the story has one. */
function stepAt(story: Story, point: Point): Step | undefined {
  let step: Step | undefined;
  for (let next = story.peek(); next && comparePoints(next, point) >= 0; next = story.peek()) step = story.next();
  return step?.point.id === point.id ? step : undefined;
}

function standingOf(step: Step | undefined): Standing | undefined {
  if (!step || !(step.chat || step.files)) return { rewound: "all" };
  if (step.undone) return { undone: true };
  return stillCounts(step) ? undefined : { rewound: step.chat ? "files" : "chat" };
}

/** The least generation among the ops whose standing a turn can change. */
function reachOf(history: History, turn: Point): number {
  let reach = reaches.get(turn.id);
  if (reach === undefined) {
    const { body } = history.reading(turn.id);
    if ("inverts" in body) reach = pointBefore(history, body.inverts).generation + 1;
    else if ("to" in body && body.to !== undefined)
      reach = divergedOps(history, [...turn.parents, body.to])[0]?.point.generation;
    reach ??= Number.POSITIVE_INFINITY;
    reaches.set(turn.id, reach);
  }
  return reach;
}
