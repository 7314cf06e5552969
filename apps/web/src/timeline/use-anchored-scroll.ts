import { type RefObject, useLayoutEffect, useRef } from "react";
import type { Row } from "./rows.ts";

/** Pixels from an end at which more is loaded. */
const NEAR = 400;

/**
 * Scrolling for a list whose rows come and go at both ends: what is in view stays where it is, and a newly chosen row
 * comes into view. `onNear` hears when the reader heads for an end.
 */
export function useAnchoredScroll(
  rows: readonly Row[],
  chosen: string | undefined,
  onNear: (direction: -1 | 1) => void,
): { ref: RefObject<HTMLDivElement | null>; onScroll(): void } {
  const ref = useRef<HTMLDivElement>(null);
  const seen = useRef<{ top: number; anchor?: { element: HTMLElement; offset: number }; chosen?: string }>({ top: 0 });

  const note = (list: HTMLElement): void => {
    const top = list.scrollTop;
    const middle = top + list.clientHeight / 2;
    const element = [...list.querySelectorAll<HTMLElement>(".row")].findLast((row) => row.offsetTop <= middle);
    Object.assign(seen.current, { top, anchor: element && { element, offset: element.offsetTop - top } });
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: the rows are read from the document.
  useLayoutEffect(() => {
    const list = ref.current;
    if (!list) return;
    const { anchor } = seen.current;
    const isAnchored = anchor?.element.isConnected === true;
    if (anchor && isAnchored) list.scrollTop += anchor.element.offsetTop - anchor.offset - seen.current.top;
    if (chosen !== undefined && (chosen !== seen.current.chosen || !isAnchored)) {
      list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: isAnchored ? "nearest" : "center" });
      seen.current.chosen = chosen;
    }
    note(list);
  }, [rows, chosen]);

  const onScroll = (): void => {
    const list = ref.current;
    if (!list) return;
    const moved = list.scrollTop - seen.current.top;
    note(list);
    if (moved < 0 && list.scrollTop < NEAR) onNear(-1);
    if (moved > 0 && list.scrollHeight - list.scrollTop - list.clientHeight < NEAR) onNear(1);
  };
  return { ref, onScroll };
}
