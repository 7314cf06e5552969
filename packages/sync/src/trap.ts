/** After a trap, such as a full heap, nothing in Automerge's memory can be trusted. */
export function isTrap(error: unknown): boolean {
  return error instanceof Error && error.name === "RuntimeError";
}
