/** Characters in a page of text. Agents cut a tool's result at about 10,000 tokens, or save it to a file. */
export const PAGE_LENGTH = 16_000;
export const LIST_LENGTH = 50;

export interface Page {
  text: string;
  /** The offset of the next page, or null after the last. */
  next: number | null;
}

/** A page of text, which ends with a line where it can. The pages add up to the whole. */
export function pageOf(whole: string, offset: number): Page {
  if (whole.length - offset <= PAGE_LENGTH) return { text: whole.slice(offset), next: null };
  const most = whole.slice(offset, offset + PAGE_LENGTH).replace(/[\ud800-\udbff]$/, "");
  const lineEnd = most.lastIndexOf("\n") + 1;
  const text = lineEnd > PAGE_LENGTH / 2 ? most.slice(0, lineEnd) : most;
  return { text, next: offset + text.length };
}

export function pageOfList<T>(whole: readonly T[], offset: number): { items: T[]; next: number | null } {
  const end = offset + LIST_LENGTH;
  return { items: whole.slice(offset, end), next: end < whole.length ? end : null };
}

export function readOn(next: number | null): string[] {
  return next === null ? [] : [`There is more: call again with \`offset\` ${next}.`];
}

export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).toWellFormed()}… [${text.length - length} more characters]`;
}

/** Cuts a reply's lists short. `omitted` then counts what each has lost. */
export function boundedLists(reply: object): Record<string, unknown> {
  const bounded: Record<string, unknown> = { ...reply };
  const omitted: Record<string, number> = {};
  for (const [field, value] of Object.entries(bounded)) {
    if (!Array.isArray(value) || value.length <= LIST_LENGTH) continue;
    bounded[field] = value.slice(0, LIST_LENGTH);
    omitted[field] = value.length - LIST_LENGTH;
  }
  return Object.keys(omitted).length > 0 ? { ...bounded, omitted } : bounded;
}
