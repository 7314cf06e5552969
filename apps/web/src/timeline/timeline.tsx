import { type ReactNode, useCallback, useMemo, useState } from "react";
import { useSession } from "../daemon/session.ts";
import { useKeys } from "../keys.ts";
import { Loaded } from "../parts/states.tsx";
import { slide, usePlace } from "../place.ts";
import { counted } from "../words.ts";
import { describeOp } from "./describe-op.ts";
import { graphOf } from "./lanes.ts";
import { RowView } from "./row-view.tsx";
import { indexOfOps, pointOf, rowsOf } from "./rows.ts";
import { useAnchoredScroll } from "./use-anchored-scroll.ts";
import type { Stretch } from "./use-stretch.ts";

/** The graph of the loaded ops, oldest at the top. */
export function Timeline({ stretch, at }: { stretch: Stretch; at: string }): ReactNode {
  const { branch, branches } = useSession();
  const { vs } = usePlace();
  const { ops, start, total, hasLater, shift, choose } = stretch;
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => rowsOf(ops, opened), [ops, opened]);
  const indexOf = useMemo(() => indexOfOps(rows), [rows]);
  const graph = useMemo(() => {
    const continuing = hasLater ? branches.filter(({ head }) => !indexOf.has(head)) : [];
    return graphOf(rows, new Set(continuing.map(({ name }) => name)));
  }, [rows, indexOf, hasLater, branches]);
  const chosen = indexOf.get(at);
  const scroll = useAnchoredScroll(rows, chosen, (direction) => {
    if (direction < 0 ? start > 0 : hasLater) shift(direction);
  });

  const toggle = useCallback((id: string): void => {
    setOpened((before) => new Set(before.has(id) ? [...before].filter((other) => other !== id) : [...before, id]));
  }, []);
  /** Goes to the nearest row in that direction that passes, or as far as is loaded. */
  const seek = (direction: -1 | 1, passes: (index: number) => boolean = () => true): void => {
    let index = (chosen ?? (direction < 0 ? rows.length : -1)) + direction;
    while (rows[index + direction] && !passes(index)) index += direction;
    const row = rows[index];
    if (row) slide({ at: pointOf(row) });
  };
  const isPrompt = (index: number): boolean => !!rows[index] && describeOp(rows[index].op).shape === "prompt";
  const stepOp = (direction: -1 | 1): void => {
    const index = ops.findIndex(({ id }) => id === at);
    if (index >= 0) choose(start + index + direction);
    else seek(direction);
  };
  useKeys({
    ArrowUp: () => seek(-1),
    ArrowDown: () => seek(1),
    ArrowLeft: () => stepOp(-1),
    ArrowRight: () => stepOp(1),
    "[": () => seek(-1, isPrompt),
    "]": () => seek(1, isPrompt),
    Home: () => choose(0),
    End: () => slide({ at: undefined }),
    o: () => {
      const row = rows.slice(0, (chosen ?? -1) + 1).findLast(({ isInside }) => !isInside);
      if (row?.isOpen !== undefined) toggle(row.op.id);
    },
  });

  return (
    <section className="pane timeline" aria-label="Timeline">
      <div className="scroll" {...scroll}>
        <Loaded query={stretch.query}>
          {() => (
            <>
              {start > 0 && (
                <button type="button" className="more" onClick={() => shift(-1)}>
                  {counted(start, "earlier op")}
                </button>
              )}
              <div
                className="rows"
                role="listbox"
                aria-label="Points"
                tabIndex={0}
                aria-activedescendant={chosen === undefined ? undefined : `row-${rows[chosen]?.op.id}`}
              >
                {rows.map((row, index) => (
                  <RowView
                    key={row.op.id}
                    row={row}
                    drawn={graph.rows[index]}
                    columns={graph.columns}
                    isChosen={index === chosen}
                    isCompared={vs !== undefined && index === indexOf.get(vs)}
                    heads={branches
                      .filter(({ head }) => indexOf.get(head) === index)
                      .map(({ name }) => name)
                      .join("\n")}
                    followed={branch.head === pointOf(row)}
                    onToggle={toggle}
                  />
                ))}
              </div>
              {hasLater && (
                <button type="button" className="more" onClick={() => shift(1)}>
                  {counted(total - start - ops.length, "later op")}
                </button>
              )}
            </>
          )}
        </Loaded>
      </div>
    </section>
  );
}
