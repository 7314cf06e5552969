import { type RefObject, useLayoutEffect, useRef } from "react";
import { useResize } from "../parts/use-resize.ts";
import { choices } from "../place.ts";
import { useSignal } from "../signal.ts";
import type { Row } from "./rows.ts";

/** Pixels from an end at which more is loaded. */
const NEAR = 400;
const CHOSEN = "[aria-selected=true]";

interface Seen {
  top: number;
  anchor?: { element: HTMLElement; offset: number };
  /** The last choice whose row was brought into view, and whether the reader has left the chosen row there. */
  choice?: number;
  isInView?: boolean;
}

/**
 * Scrolling for a list whose rows come and go at both ends: what is in view stays where it is. A row that is chosen comes
 * into view, and the chosen row stays there until the reader scrolls away. `onNear` hears when they head for an end.
 */
export function useAnchoredScroll(
  rows: readonly Row[],
  chosen: number | undefined,
  onNear: (direction: -1 | 1) => void,
): { ref: RefObject<HTMLDivElement | null>; onScroll(): void } {
  const ref = useRef<HTMLDivElement>(null);
  const seen = useRef<Seen>({ top: 0 }).current;
  const choice = useSignal(choices);

  const note = (list: HTMLElement): void => {
    const top = list.scrollTop;
    const middle = top + list.clientHeight / 2;
    const element = [...list.querySelectorAll<HTMLElement>(".row")].findLast((row) => row.offsetTop <= middle);
    Object.assign(seen, { top, anchor: element && { element, offset: element.offsetTop - top } });
  };
  const settle = (list: HTMLElement): void => {
    const { anchor } = seen;
    const isAnchored = anchor?.element.isConnected === true;
    // The reader may have scrolled since the last event.
    if (list.scrollTop !== seen.top && isAnchored) seen.isInView &&= showsChosen(list);
    if (anchor && isAnchored) list.scrollTop += anchor.element.offsetTop - anchor.offset - seen.top;
    const row = list.querySelector(CHOSEN);
    if (row && (seen.choice !== choice || seen.isInView)) {
      row.scrollIntoView({ block: isAnchored ? "nearest" : "center" });
      Object.assign(seen, { choice, isInView: true });
    }
    note(list);
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: the rows are read from the document.
  useLayoutEffect(() => void (ref.current && settle(ref.current)), [rows, chosen, choice]);
  useResize(ref, settle);

  const onScroll = (): void => {
    const list = ref.current;
    const moved = list ? list.scrollTop - seen.top : 0;
    if (!list || moved === 0) return;
    seen.isInView = showsChosen(list);
    note(list);
    if (moved < 0 && list.scrollTop < NEAR) onNear(-1);
    if (moved > 0 && list.scrollHeight - list.scrollTop - list.clientHeight < NEAR) onNear(1);
  };
  return { ref, onScroll };
}

function showsChosen(list: HTMLElement): boolean {
  const row = list.querySelector(CHOSEN)?.getBoundingClientRect();
  const { top, bottom } = list.getBoundingClientRect();
  return row !== undefined && row.top >= top - 1 && row.bottom <= bottom + 1;
}
