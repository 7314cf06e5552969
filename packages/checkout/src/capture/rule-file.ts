import { LIMITS } from "@respool/model";
import { Patterns } from "./patterns.ts";

const WIDE = /[\r\n\P{ASCII}]/gu;

/** The patterns of one ignore file, as seen from one folder at or below it. */
export class RuleFile {
  readonly #patterns: Patterns;
  /** The path from the file's own folder to this one, ending in `/` unless it is empty. */
  readonly #lead: string;
  /** What is left of each `!a/b/c` pattern that leads through this folder. */
  readonly #reaches: string[][];

  private constructor(patterns: Patterns, lead: string, reaches: string[][]) {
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
      .map(byByte)
      .filter(isAffordable);
    const negations = lines.filter((line) => line.startsWith("!") && !line.startsWith("!**"));
    const reaches = negations.map((line) => line.slice(1).split("/").filter(Boolean));
    return [new RuleFile(new Patterns(lines), "", reaches)];
  }

  /** True if it ignores the name, false if it includes it with `!`, and `undefined` if it says nothing. */
  verdict(name: string, isFolder: boolean): boolean | undefined {
    return this.#patterns.verdict(this.#lead, byByte(name), isFolder);
  }

  /** Whether a `!` pattern names something inside this subfolder. */
  reachesInto(name: string): boolean {
    return this.#reachesOf(name).length > 0;
  }

  enter(name: string): RuleFile {
    const lead = `${this.#lead}${byByte(name)}/`;
    // The library ignores all that is under an ignored folder. Another file has overruled that, so lift it here.
    const patterns = this.verdict(name, true)
      ? new Patterns([...this.#patterns.lines, `!/${lead.replace(/[\\*?[\]]/g, "\\$&")}`])
      : this.#patterns;
    return new RuleFile(patterns, lead, this.#reachesOf(name));
  }

  #reachesOf(name: string): string[][] {
    if (this.#reaches.length === 0) return this.#reaches;
    return this.#reaches.flatMap(([first = "", ...rest]) => {
      if (first === "**") return [[first, ...rest]];
      return rest.length > 0 && (first === byByte(name) || /[*?[\\]/.test(first)) ? [rest] : [];
    });
  }
}

/** A peer can write an ignore file, and must not stop every capture with one line of it. */
function isAffordable(line: string): boolean {
  return line.length <= LIMITS.ruleBytes && (line.match(/(\*\*+\/)+/g)?.length ?? 0) <= LIMITS.ruleGlobstars;
}

/**
 * Git matches bytes, so `?` is not an `é`. This gives each byte of a wide character or a line break a private code
 * point, which no regular expression takes for white space.
 */
function byByte(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text.replace(WIDE, (wide) => String.fromCharCode(...[...Buffer.from(wide)].map((byte) => 0xe000 + byte)));
}
