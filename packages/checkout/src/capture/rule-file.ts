import ignore, { type Ignore } from "ignore";

const OPTIONS = { ignoreCase: false, allowRelativePaths: true };

/** The patterns of one ignore file, as seen from one folder at or below it. */
export class RuleFile {
  readonly #patterns: Ignore;
  /** The path from the file's own folder to this one, ending in `/` unless it is empty. */
  readonly #lead: string;
  /** What is left of each `!a/b/c` pattern that leads through this folder. */
  readonly #reaches: string[][];

  private constructor(patterns: Ignore, lead: string, reaches: string[][]) {
    this.#patterns = patterns;
    this.#lead = lead;
    this.#reaches = reaches;
  }

  /** No file or an empty one gives no rules. */
  static parse(text: string): RuleFile[] {
    if (text === "") return [];
    const lines = text
      .replace(/^\ufeff/, "")
      .split(/\r?\n/)
      .map(byByte);
    const negations = lines.filter((line) => line.startsWith("!") && !line.startsWith("!**"));
    const reaches = negations.map((line) => line.slice(1).split("/").filter(Boolean));
    return [new RuleFile(ignore(OPTIONS).add(lines), "", reaches)];
  }

  /** True if it ignores the name, false if it includes it with `!`, and `undefined` if it says nothing. */
  verdict(name: string, isFolder: boolean): boolean | undefined {
    const { ignored, unignored } = this.#patterns.test(this.#lead + byByte(name) + (isFolder ? "/" : ""));
    return ignored ? true : unignored ? false : undefined;
  }

  /** Whether a `!` pattern names something inside this subfolder. */
  reachesInto(name: string): boolean {
    return this.#reachesOf(name).length > 0;
  }

  enter(name: string): RuleFile {
    const lead = `${this.#lead}${byByte(name)}/`;
    // The library ignores all that is under an ignored folder. Another file has overruled that, so lift it here.
    const lifted = `!/${lead.replace(/[\\*?[\]]/g, "\\$&")}`;
    const patterns = this.verdict(name, true) ? ignore(OPTIONS).add(this.#patterns).add(lifted) : this.#patterns;
    return new RuleFile(patterns, lead, this.#reachesOf(name));
  }

  #reachesOf(name: string): string[][] {
    return this.#reaches.flatMap(([first = "", ...rest]) => {
      if (first === "**") return [[first, ...rest]];
      return rest.length > 0 && (first === byByte(name) || /[*?[\\]/.test(first)) ? [rest] : [];
    });
  }
}

/**
 * Git matches bytes, so `?` is not an `é`. This gives each byte of a wide character or a line break a private code
 * point, which no regular expression takes for white space.
 */
function byByte(text: string): string {
  return text.replace(/[\r\n\P{ASCII}]/gu, (wide) =>
    String.fromCharCode(...[...Buffer.from(wide)].map((byte) => 0xe000 + byte)),
  );
}
