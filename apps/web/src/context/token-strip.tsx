import { type KeyboardEvent, type PointerEvent, type ReactNode, useMemo, useRef } from "react";
import { useKeys } from "../keys.ts";
import { escaped } from "../words.ts";
import type { Counted, Span } from "./span.ts";

type Ends = [anchor: string, cursor: string];

interface Props {
  messages: readonly Counted[];
  span: Span | undefined;
  ends: Ends | undefined;
  onSelect(ends: Ends | undefined): void;
  onHover(message: Counted | undefined): void;
}

/** With more messages than this, the gaps between them would hide them. */
const MOST_GAPS = 250;

/** Each message is as wide as its tokens. Dragging selects a range, and so do the arrows with Shift. */
export function TokenStrip({ messages, span, ends, onSelect, onHover }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useKeys({ x: () => ref.current?.focus() });
  const { edges, paths } = useMemo(() => layOut(messages), [messages]);
  const total = edges.at(-1) || 1;
  const cursor = span && ends ? messages.findIndex(({ op }) => op === ends[1]) : -1;

  const select = (message: Counted | undefined, extend: boolean): void => {
    if (message) onSelect([extend && span && ends ? ends[0] : message.op, message.op]);
    onHover(message);
  };
  const under = ({ clientX, currentTarget }: PointerEvent): Counted | undefined => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const index = edges.findLastIndex((edge) => edge <= ((clientX - left) / width) * total);
    return messages[Math.max(0, Math.min(messages.length - 1, index))];
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const last = messages.length - 1;
    const next = { ArrowLeft: cursor < 0 ? last : cursor - 1, ArrowRight: cursor + 1, Home: 0, End: last }[event.key];
    if (next !== undefined) select(messages[Math.max(0, Math.min(last, next))], event.shiftKey);
    else if (event.key !== "Escape") return;
    else if (span) onSelect(undefined);
    else ref.current?.blur();
    event.preventDefault();
  };
  const percent = (index: number): number => (100 * (edges[index] ?? 0)) / total;
  return (
    <div
      ref={ref}
      className={span ? "strip selecting" : "strip"}
      role="slider"
      tabIndex={0}
      aria-label="Messages by their tokens. Shift and the arrows select a range."
      aria-valuemin={0}
      aria-valuemax={messages.length}
      aria-valuenow={cursor + 1}
      aria-valuetext={escaped(messages[cursor]?.preview ?? "No message is selected")}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        select(under(event), event.shiftKey);
      }}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) ? select(under(event), true) : onHover(under(event))
      }
      onPointerLeave={() => onHover(undefined)}
      onBlur={() => onHover(undefined)}
    >
      <svg viewBox={`0 0 ${total} 1`} preserveAspectRatio="none" aria-hidden="true">
        {[...paths].map(([look, path]) => (
          <path key={look} className={look} d={path} />
        ))}
      </svg>
      {span && (
        <div
          className="selection"
          style={{ left: `${percent(span.start)}%`, width: `${percent(span.end) - percent(span.start)}%` }}
        />
      )}
    </div>
  );
}

/** Where each message begins, with the total last, and one path for each look. */
function layOut(messages: readonly Counted[]): { edges: number[]; paths: Map<string, string> } {
  const [edges, paths] = [[0], new Map<string, string>()];
  const draw = (look: string, piece: string): unknown => paths.set(look, (paths.get(look) ?? "") + piece);
  for (const { role, tokens } of messages) {
    const left = edges.at(-1) ?? 0;
    draw(`role-${role}`, `M${left} 0h${tokens}v1H${left}z`);
    edges.push(left + tokens);
  }
  if (messages.length <= MOST_GAPS) for (const edge of edges.slice(1, -1)) draw("gaps", `M${edge} 0v1`);
  return { edges, paths };
}
