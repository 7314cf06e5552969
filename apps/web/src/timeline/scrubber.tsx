import type { TimelineOp } from "@respool/client/browser";
import { ChevronsRight } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { authorColour } from "../colours.ts";
import { Button } from "../parts/buttons.tsx";
import { go, usePlace } from "../place.ts";
import { classes } from "../words.ts";
import { describeOp } from "./describe-op.ts";
import type { Stretch } from "./use-stretch.ts";

const HEIGHTS = { event: 22, prompt: 18, reply: 11, minor: 6 };

/** A slider over the whole session, with a tick for each loaded op. */
export function Scrubber(props: { stretch: Stretch; at: string; rank: number | null | undefined }): ReactNode {
  const { ops, start, total, choose } = props.stretch;
  const isFollowing = usePlace().at === undefined;
  // The thumb stays under the pointer while a far point is looked up.
  const [held, setHeld] = useState<number>();
  const loaded = ops.findIndex(({ id }) => id === props.at);
  const last = Math.max(0, total - 1);
  const rank = held ?? (loaded >= 0 ? start + loaded : (props.rank ?? last));
  const position = `${(rank + 1).toLocaleString("en")} of ${(last + 1).toLocaleString("en")}`;
  return (
    <div className="scrubber">
      <div className="track">
        <Ticks ops={ops} start={start} last={last} />
        <input
          type="range"
          aria-label="Scrub through the session"
          aria-valuetext={`Op ${position}`}
          disabled={total === 0}
          max={last}
          value={rank}
          onChange={({ target }) => {
            if (held !== undefined) setHeld(target.valueAsNumber);
            choose(target.valueAsNumber);
          }}
          onPointerDown={() => setHeld(rank)}
          onPointerUp={() => setHeld(undefined)}
          onPointerCancel={() => setHeld(undefined)}
          onBlur={() => setHeld(undefined)}
        />
      </div>
      <output className="muted">{position}</output>
      <Button
        icon={ChevronsRight}
        label="Follow"
        keys="End"
        aria-pressed={isFollowing}
        onClick={() => go({ at: isFollowing ? props.at : undefined })}
      />
    </div>
  );
}

const Ticks = memo(function Ticks(props: { ops: TimelineOp[]; start: number; last: number }): ReactNode {
  const paths = new Map<string, string>();
  for (const [index, op] of props.ops.entries()) {
    const { shape, tone } = describeOp(op);
    const colour = shape === "event" ? `tone-${tone ?? "none"} event` : authorColour(op.author);
    const look = classes("tick", colour, (op.rewound || op.undone) && "dim");
    const x = (1000 * (props.start + index)) / Math.max(1, props.last);
    paths.set(look, `${paths.get(look) ?? ""}M${x.toFixed(2)} ${14 - HEIGHTS[shape] / 2}v${HEIGHTS[shape]}`);
  }
  return (
    <svg
      viewBox="0 0 1000 28"
      preserveAspectRatio="none"
      aria-hidden="true"
      className={props.last > 120 ? "dense" : ""}
    >
      <path className="rail" d="M0 14H1000" />
      {[...paths].map(([look, path]) => (
        <path key={look} className={look} d={path} />
      ))}
    </svg>
  );
});
