import ignore, { type Ignore } from "ignore";

const OPTIONS = { ignoreCase: false, allowRelativePaths: true };
/** Whatever in a pattern is not plain text, and some that is. */
const WILD = /\[.*\]|\\.?|[*?[/\s]/;

/** Lines of an ignore file. The library tries each one on a whole path, so a sieve first turns most names away. */
export class Patterns {
  readonly lines: readonly string[];
  /** If some line matches a path, the first of these matches its name, or else the second the whole of it. */
  readonly #names: RegExp;
  readonly #paths: RegExp | undefined;
  #matcher: Ignore | undefined;

  constructor(lines: readonly string[]) {
    this.lines = lines;
    const [starts, inNames, inPaths]: [string[], string[], string[]] = [["(?!)"], [], []];
    for (const line of lines) {
      if (/^(#| *$)/.test(line)) continue;
      const pattern = line.replace(/^!|\/? *$/g, "");
      const last = pattern.slice(pattern.lastIndexOf("/") + 1);
      const trace = /[[\\].*\//.test(pattern) || last.includes("**") ? undefined : traceOf(last);
      if (!trace?.text) inPaths.push(traceOf(pattern).text);
      else (trace.isFirst ? starts : inNames).push(trace.text + (trace.isLast ? "$" : ""));
    }
    this.#names = new RegExp([`^(?:${starts.join("|")})`, ...inNames].join("|"));
    this.#paths = inPaths.length > 0 ? new RegExp(inPaths.join("|")) : undefined;
  }

  /** Whether the lines ignore `name`, or `undefined` if they say nothing. They must not ignore `lead`, its folder. */
  verdict(lead: string, name: string, isFolder: boolean): boolean | undefined {
    if (!this.#names.test(name) && !this.#paths?.test(lead + name)) return undefined;
    this.#matcher ??= ignore(OPTIONS).add(this.lines);
    const { ignored, unignored } = this.#matcher.test(lead + name + (isFolder ? "/" : ""));
    return ignored ? true : unignored ? false : undefined;
  }
}

/** The longest plain text in a pattern, as a regular expression, and whether the pattern starts or ends with it. */
function traceOf(pattern: string): { text: string; isFirst: boolean; isLast: boolean } {
  const pieces = pattern.split(WILD);
  const longest = pieces.reduce((a, b) => (b.length > a.length ? b : a));
  const index = pieces.indexOf(longest);
  return { text: longest.replace(/\W/g, "\\$&"), isFirst: index === 0, isLast: index === pieces.length - 1 };
}
