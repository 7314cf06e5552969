/** Follows a list's cursor to its end, asking for each page only when it is wanted. */
export async function* pages<Page extends { next: string | null }>(
  fetchPage: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page, void> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await fetchPage(cursor);
    yield page;
    cursor = page.next;
  }
}
