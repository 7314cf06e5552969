/** The longest list of places `[inA, inB]`, rising in both, at which the texts share a line that each has only once. */
export function matchUniqueLines(a: Int32Array, b: Int32Array): [inA: number, inB: number][] {
  const [inA, inB] = [placesOf(a), placesOf(b)];
  const pairs: [number, number][] = [];
  for (const [line, at] of inA) if (at >= 0 && (inB.get(line) ?? -1) >= 0) pairs.push([at, inB.get(line) as number]);

  // Patience sorting: `ends[n]` is the pair that ends lowest among the rising lists of length `n + 1`.
  const ends: number[] = [];
  const previous = pairs.map(([, at], index) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((pairs[ends[middle] as number] as [number, number])[1] < at) low = middle + 1;
      else high = middle;
    }
    ends[low] = index;
    return ends[low - 1];
  });
  const longest: [number, number][] = [];
  for (let index = ends.at(-1); index !== undefined; index = previous[index])
    longest.push(pairs[index] as [number, number]);
  return longest.reverse();
}

/** Where each line stands, or -1 if it repeats. */
function placesOf(lines: Int32Array): Map<number, number> {
  const places = new Map<number, number>();
  for (const [at, line] of lines.entries()) places.set(line, places.has(line) ? -1 : at);
  return places;
}
