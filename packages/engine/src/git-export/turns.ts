import {
  carry,
  conflictOf,
  editsBehind,
  editTree,
  type Hash,
  type History,
  INTO_MERGES,
  type OpId,
  type Point,
  type Trees,
} from "@respool/model";
import type { Work } from "@respool/store";
import { promptBehind } from "../read/asked.ts";

/** Edits that make one commit: a turn's, or a run of those that nobody asked for. */
export interface Turn {
  prompt: OpId | null;
  edits: Point[];
}

/** The turns that made a point's files, oldest first, without what was rewound or undone. */
export async function turnsBehind(history: History, point: Point, work: Work): Promise<Turn[]> {
  const turns: Turn[] = [];
  work.begin("Reading turns");
  for (const edit of editsBehind(history, point.id, INTO_MERGES)) {
    const [prompt, later] = [promptBehind(history, edit), turns.at(-1)];
    const isAlike = ({ author, kind }: Point): boolean => author === edit.author && kind === "file.patched";
    const continues = prompt !== null || (later?.edits.every(isAlike) && isAlike(edit));
    if (later?.prompt === prompt && continues) later.edits.unshift(edit);
    else turns.push({ prompt, edits: [edit] });
    await work.advance();
  }
  return turns.reverse();
}

/**
 * Lays turns in one line from `start`, each with the tree after it. A turn that others' work interrupted is put in one
 * piece, unless that makes edits overlap or no longer leads to `end`.
 */
export async function lineUp(
  context: { history: History; trees: Trees; work: Work },
  turns: readonly Turn[],
  start: Hash,
  end: Hash,
): Promise<(Turn & { tree: Hash })[]> {
  const whole = new Map<OpId | Turn, Turn>();
  for (const turn of turns) {
    const key = turn.prompt ?? turn;
    whole.set(key, { ...turn, edits: [...(whole.get(key)?.edits ?? []), ...turn.edits] });
  }
  const tidy = await apply(context, [...whole.values()], start);
  const holds = whole.size === turns.length || (tidy.isClean && tidy.line.at(-1)?.tree === end);
  return (holds ? tidy : await apply(context, turns, start)).line;
}

async function apply(
  { history, trees, work }: { history: History; trees: Trees; work: Work },
  turns: readonly Turn[],
  start: Hash,
): Promise<{ line: (Turn & { tree: Hash })[]; isClean: boolean }> {
  const line: (Turn & { tree: Hash })[] = [];
  let [tree, isClean] = [start, true];
  for (const turn of turns) {
    for (const edit of turn.edits) {
      const from = history.point(edit.parents[0] ?? edit.id).tree;
      const carried = from === tree ? edit.tree : carry(trees, tree, [{ from, to: edit.tree }]);
      // A commit gets the file as its author left it, and not markers that nobody saw.
      const overlaps = trees.conflicts(carried).flatMap(([path, before]) => {
        const after = trees.entry(edit.tree, path);
        return conflictOf(after) ? [] : [{ path, before, after }];
      });
      isClean &&= overlaps.length === 0;
      tree = overlaps.length === 0 ? carried : editTree(trees, carried, overlaps);
      await work.advance();
    }
    line.push({ ...turn, tree });
  }
  return { line, isClean };
}
