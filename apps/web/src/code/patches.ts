export interface Hunk {
  oldStart: number;
  newStart: number;
  /** Each starts with its mark: a space, `+`, `-` or `\`. */
  lines: string[];
}

const HEADER = "diff --git ";

/** The hunks of each path in one of the daemon's diffs. A binary file has none. */
export function hunksByPath(diff: string): Map<string, Hunk[]> {
  const files = new Map<string, Hunk[]>();
  let [hunks, hunk]: [Hunk[], Hunk | undefined] = [[], undefined];
  for (const line of diff.split("\n")) {
    const range = line.startsWith("@@") && /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (line.startsWith(HEADER)) {
      const path = pathOf(line.slice(HEADER.length));
      // A file that became a symlink has two headers.
      [hunks, hunk] = [files.get(path) ?? [], undefined];
      files.set(path, hunks);
    } else if (range) {
      hunk = { oldStart: Number(range[1]), newStart: Number(range[2]), lines: [] };
      hunks.push(hunk);
    } else if (/^[ +\\-]/.test(line)) hunk?.lines.push(line);
  }
  return files;
}

/** The same change, made the other way. */
export function reversed({ oldStart, newStart, lines }: Hunk): Hunk {
  const swapped: string[] = [];
  let added: string[] = [];
  for (const line of [...lines.filter((one) => !one.startsWith("\\")), undefined]) {
    if (line?.startsWith("-")) added.push(`+${line.slice(1)}`);
    else if (line?.startsWith("+")) swapped.push(`-${line.slice(1)}`);
    else {
      for (const waiting of added) swapped.push(waiting);
      if (line !== undefined) swapped.push(line);
      added = [];
    }
  }
  return { oldStart: newStart, newStart: oldStart, lines: swapped };
}

/** The daemon writes no renames, so a header has one path twice. It quotes a path only with octal bytes. */
function pathOf(names: string): string {
  const name = names.slice(0, (names.length - 1) / 2);
  if (!name.startsWith('"')) return name.slice("a/".length);
  return name.slice('"a/'.length, -1).replace(/(?:\\[0-7]{3})+/g, (run) => {
    const bytes = run.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (octal) => Number.parseInt(octal, 8)));
  });
}
