import { Fragment, type KeyboardEvent, memo, type ReactNode, useCallback, useRef, useState } from "react";
import { classes, counted, escaped } from "../words.ts";
import type { Token } from "./highlight.ts";
import type { Line } from "./lines.ts";

const PAGE = 600;

interface Props {
  lines: readonly Line[];
  label: string;
  /** What to show under a line that is clicked. Without it, lines cannot be. */
  explain?: (line: Line) => ReactNode;
}

/** Numbered lines of a file or a diff. Once it has the focus, the arrows and Enter choose a line. */
export function CodeView({ lines, label, explain }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const [cursor, setCursor] = useState<{ lines: unknown; at: number; isOpen: boolean }>();
  const ref = useRef<HTMLDivElement>(null);
  const { at = -1, isOpen = false } = cursor?.lines === lines ? cursor : {};
  const click = useCallback(
    (index: number): void => {
      // A drag that selects text ends in a click too.
      if (getSelection()?.isCollapsed === false) return;
      setCursor((last) => ({ lines, at: index, isOpen: !(last?.lines === lines && last.at === index && last.isOpen) }));
    },
    [lines],
  );
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") {
      if (!isOpen) ref.current?.blur();
      setCursor({ lines, at, isOpen: false });
    } else if (step) {
      const next = Math.max(0, Math.min(Math.min(shown, lines.length) - 1, at + step));
      setCursor({ lines, at: next, isOpen: false });
      ref.current?.querySelectorAll(".code-line")[next]?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && event.target === ref.current)
      setCursor({ lines, at: Math.max(0, at), isOpen: !isOpen });
    else return;
    event.preventDefault();
  };
  const isDiff = lines.some(({ kind, old }) => kind !== "same" || old !== undefined);
  return (
    // biome-ignore lint/a11y: it takes the focus so that its lines can be chosen by key.
    <div
      ref={ref}
      className={classes("code", explain && "explains")}
      role="group"
      aria-label={label}
      {...(explain && { tabIndex: 0, onKeyDown })}
    >
      {lines.slice(0, shown).map((line, index) => (
        <Fragment key={index}>
          <LineView line={line} index={index} isDiff={isDiff} isActive={index === at} onClick={explain && click} />
          {index === at && isOpen && line.kind !== "gap" && explain?.(line)}
        </Fragment>
      ))}
      {lines.length > shown && (
        <button type="button" className="more" onClick={() => setShown(3 * shown)}>
          {counted(lines.length - shown, "more line")}
        </button>
      )}
    </div>
  );
}

const MARKS = { same: "", added: "+", removed: "−", gap: "⋯" };

const LineView = memo(function LineView(props: {
  line: Line;
  index: number;
  isDiff: boolean;
  isActive: boolean;
  onClick?: (index: number) => void;
}): ReactNode {
  const { kind, old, now, tokens } = props.line;
  return (
    // biome-ignore lint/a11y: the keys are handled by the whole view.
    <div
      className={classes("code-line", kind, props.isActive && "active")}
      onClick={() => props.onClick?.(props.index)}
    >
      <span className="number" data-text={now ?? old} />
      {props.isDiff && <span className="sign" data-text={MARKS[kind]} />}
      <code>
        <Tokens tokens={tokens} />
      </code>
    </div>
  );
});

export function Tokens({ tokens }: { tokens: readonly Token[] }): ReactNode {
  return tokens.map(({ text, className }, at) =>
    className ? (
      <span key={at} className={className}>
        {escaped(text)}
      </span>
    ) : (
      escaped(text)
    ),
  );
}
