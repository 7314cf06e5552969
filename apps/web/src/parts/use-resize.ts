import { type RefObject, useEffect, useEffectEvent } from "react";

/** Calls `onResize` when an element changes size, as a pane does when a banner comes. It must be there from the start. */
export function useResize(ref: RefObject<HTMLElement | null>, onResize: (element: HTMLElement) => void): void {
  const handle = useEffectEvent(onResize);
  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() => handle(element));
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
}
