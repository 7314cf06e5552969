export interface Timed<T> {
  value: T;
  ms: number;
}

export async function timed<T>(work: () => T | Promise<T>): Promise<Timed<T>> {
  const start = performance.now();
  const value = await work();
  return { value, ms: performance.now() - start };
}

/** The value below which this share of the samples lie, interpolated. 0.5 gives the median. */
export function quantile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(at));
  return below + (above - below) * (at % 1);
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

function rounded(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function duration(ms: number): string {
  return ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`;
}

/** In powers of 1,000. */
export function size(bytes: number): string {
  const [name, unit] = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 }).find(([, unit]) => Math.abs(bytes) >= unit) ?? [
    "B",
    1,
  ];
  return `${rounded(bytes / unit)} ${name}`;
}

/** A Markdown table whose columns line up, so it reads in a terminal and pastes into the docs. */
export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) =>
    Math.max(3, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((cells) => `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`)
    .join("\n");
}
