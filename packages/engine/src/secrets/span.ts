/** Where a secret stands in a text, in UTF-16 code units. */
export interface SecretSpan {
  /** Lower-case words joined by dashes, such as `github-token`. */
  kind: string;
  start: number;
  end: number;
}

/** In order, with overlapping spans made one. It takes the kind of the first, or of the one listed first. */
export function merged(spans: SecretSpan[]): SecretSpan[] {
  const apart: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push({ ...span });
  }
  return apart;
}
