/** A document's Automerge heads, as they are stored and listed. It is empty for a document of which nothing has arrived. */
export function headsText(heads: readonly string[]): string {
  return heads.toSorted().join(" ");
}

export function headsIn(text: string): string[] {
  return text.split(" ").filter(Boolean);
}
