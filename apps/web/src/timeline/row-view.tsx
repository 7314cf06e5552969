import { ChevronRight, FileDiff } from "lucide-react";
import { type MouseEvent, memo, type ReactNode } from "react";
import { authorColour } from "../colours.ts";
import { Author, BranchTag } from "../parts/names.tsx";
import { go } from "../place.ts";
import { briefTime, classes, counted, escaped, fileName } from "../words.ts";
import { describeOp } from "./describe-op.ts";
import { GraphCell } from "./graph-cell.tsx";
import type { Graph } from "./lanes.ts";
import { pointOf, type Row } from "./rows.ts";

interface Props {
  row: Row;
  drawn: Graph["rows"][number] | undefined;
  columns: number;
  isChosen: boolean;
  isCompared: boolean;
  /** The branches whose head it is, a line each. A string, so that an unchanged row is not drawn again. */
  heads: string;
  /** It is the followed branch's head, so choosing it goes on following. */
  followed: boolean;
  onToggle(id: string): void;
}

export const RowView = memo(function RowView(props: Props): ReactNode {
  const { row, drawn, columns, isChosen, isCompared, heads, followed, onToggle } = props;
  const { op, folded, isOpen, isInside } = row;
  const description = describeOp(op);
  const { shape, icon: Icon, tone, label, text } = description;
  const choose = ({ shiftKey }: MouseEvent): void =>
    go(shiftKey ? { vs: pointOf(row) } : { at: followed ? undefined : pointOf(row) });
  const isDim = op.rewound !== undefined || op.undone;
  return (
    // biome-ignore lint/a11y: the list has the focus and the keys, and names this row as its active one.
    <div
      id={`row-${op.id}`}
      role="option"
      aria-selected={isChosen}
      className={classes(
        "row",
        shape,
        tone && `tone-${tone}`,
        isDim && "dim",
        isInside && "inside",
        isCompared && "compared",
      )}
      onClick={choose}
    >
      {drawn && <GraphCell {...drawn} columns={columns} description={description} colour={authorColour(op.author)} />}
      <div className="row-text" title={escaped(text)}>
        {op.author !== null && !isInside && shape !== "event" && <Author name={op.author} />}
        {shape !== "event" && Icon && <Icon className={folded.some(({ isError }) => isError) ? "failed" : ""} />}
        {label && <strong className="kind">{escaped(label)}</strong>}
        <span className="cut grow">{escaped(text)}</span>
        {isDim && <span className="unseen">{op.undone ? "(undone)" : "(rewound)"}</span>}
        <FoldedFiles row={row} />
        {heads !== "" && heads.split("\n").map((name) => <BranchTag key={name} name={name} />)}
        {shape === "prompt" && op.time !== null && heads === "" && <time>{briefTime(op.time)}</time>}
      </div>
      {isOpen === undefined ? (
        <span className="opener" />
      ) : (
        <button
          type="button"
          className="opener"
          tabIndex={-1}
          aria-label={isOpen ? "Fold this tool call" : "Open this tool call"}
          aria-expanded={isOpen}
          onClick={(event) => {
            event.stopPropagation();
            onToggle(op.id);
          }}
        >
          <ChevronRight className="chevron" />
        </button>
      )}
    </div>
  );
});

function FoldedFiles({ row }: { row: Row }): ReactNode {
  const changes = row.folded.flatMap(({ files }) => files ?? []);
  const paths = [...new Set(changes.flatMap(({ first }) => first.map(({ path }) => path)))];
  const count = changes.reduce((sum, { count, first }) => sum + count - first.length, paths.length);
  if (count === 0) return null;
  return (
    <span className="chip" title={paths.map(escaped).join("\n")}>
      <FileDiff />
      <span className="cut">{count === 1 ? escaped(fileName(paths[0] ?? "")) : counted(count, "file")}</span>
    </span>
  );
}
