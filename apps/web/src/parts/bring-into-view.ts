/** A `ref` that scrolls to its element. As one function for every render, it acts only when it is first given. */
export function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
