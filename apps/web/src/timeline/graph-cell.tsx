import type { ReactNode } from "react";
import { branchColour } from "../colours.ts";
import type { Description } from "./describe-op.ts";
import type { Stroke } from "./lanes.ts";

/** As `.row` has it. */
const HEIGHT = 30;
const MIDDLE = HEIGHT / 2;
const [EDGE, LANE, MOST_WIDTH] = [18, 18, 150];
const RADII = { prompt: 5, reply: 4, minor: 2.5, event: 9 };

interface Props {
  column: number;
  columns: number;
  strokes: Stroke[];
  description: Description;
  /** The class of its author's colour. */
  colour: string;
}

/** One row's slice of the graph. Many lanes move closer together. */
export function GraphCell({ column, columns, strokes, description, colour }: Props): ReactNode {
  const lane = Math.min(LANE, MOST_WIDTH / columns);
  const x = (at: number): number => EDGE + at * lane;
  const { shape, icon: Icon } = description;
  const paths = new Map<string, string>();
  for (const { half, from, to, branch, style } of strokes) {
    const [a, b] = [x(from), x(to)];
    const piece =
      half === "above" ? `M${a} 0Q${a} ${MIDDLE} ${b} ${MIDDLE}` : `M${a} ${MIDDLE}Q${b} ${MIDDLE} ${b} ${HEIGHT}`;
    const look = `lane ${style} ${branchColour(branch)}`;
    paths.set(look, (paths.get(look) ?? "") + piece);
  }
  return (
    <svg className="graph" width={x(columns - 1) + EDGE} height={HEIGHT} aria-hidden="true">
      {[...paths].map(([look, path]) => (
        <path key={look} className={look} d={path} />
      ))}
      <circle className={`node ${shape === "event" ? "" : colour}`} cx={x(column)} cy={MIDDLE} r={RADII[shape]} />
      {shape === "event" && Icon && <Icon className="glyph" x={x(column) - 5.5} y={MIDDLE - 5.5} size={11} />}
    </svg>
  );
}
