/** The weights are those of git's indent heuristic, so that both put a change in the same place. */
const COST = { start: 1, end: 21, blank: -30, blankBelow: 6, depth: 60 };
/** By how the line below a cut is indented: without blank lines at the cut, and with. */
const STEP_COST = { deeper: [-4, 10], opensBlock: [24, 17], closesBlock: [23, 17] } as const;
const MOST_BLANKS = 20;
const MOST_DEPTH = 200;
const MOST_SLIDE = 100;

/**
 * Where a run of `size` changed lines reads best, if it can end anywhere from `first` to `last`: between blocks rather
 * than inside one, as blank lines and indentation show them.
 */
export function bestEnd(lines: readonly string[], first: number, last: number, size: number): number {
  let best: { end: number; depth: number; cost: number } | undefined;
  for (let end = Math.max(first, last - size - 1, last - MOST_SLIDE); end <= last; end++) {
    const [top, bottom] = [cutAbove(lines, end - size), cutAbove(lines, end)];
    const [depth, cost] = [top.depth + bottom.depth, top.cost + bottom.cost];
    if (!best || COST.depth * Math.sign(depth - best.depth) + cost <= best.cost) best = { end, depth, cost };
  }
  return best?.end ?? last;
}

function cutAbove(lines: readonly string[], at: number): { depth: number; cost: number } {
  const [above, after] = [nearestText(lines, at - 1, -1), nearestText(lines, at + 1, 1)];
  const own = depthOf(lines[at] ?? "");
  const [depth, blanksBelow] = own < 0 ? [after.depth, after.blanks + 1] : [own, 0];
  const blanks = above.blanks + blanksBelow;
  let cost = COST.blank * blanks + COST.blankBelow * blanksBelow;
  if (at === 0) cost += COST.start;
  if (at >= lines.length) cost += COST.end;
  if (depth >= 0 && above.depth >= 0 && depth !== above.depth) {
    const step = depth > above.depth ? "deeper" : after.depth > depth ? "opensBlock" : "closesBlock";
    cost += STEP_COST[step][blanks > 0 ? 1 : 0];
  }
  return { depth, cost };
}

/** The depth of the first line with text in one direction, or -1, and how many blank ones come before it. */
function nearestText(lines: readonly string[], from: number, step: number): { depth: number; blanks: number } {
  for (let blanks = 0; blanks < MOST_BLANKS; blanks++) {
    const line = lines[from + step * blanks];
    const depth = depthOf(line ?? "");
    if (line === undefined || depth >= 0) return { depth, blanks };
  }
  return { depth: 0, blanks: MOST_BLANKS };
}

/** In columns. A blank line has -1. */
function depthOf(line: string): number {
  let depth = 0;
  for (const character of line) {
    if (character === " ") depth++;
    else if (character === "\t") depth += 8 - (depth % 8);
    else if (character !== "\n" && character !== "\r") return depth;
    if (depth >= MOST_DEPTH) return MOST_DEPTH;
  }
  return -1;
}
