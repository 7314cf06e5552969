import { type Frame, LIMITS, RespoolError } from "@respool/model";
import { isObject, type Json, parsed } from "../json.ts";

/** One JSON object of a transcript: a line of a log, or an element of a document's list of messages. */
export interface Row {
  text: string;
  value: Json;
  line: number;
}

/** Anything deeper would overflow the stack when it is written again. */
const MAX_DEPTH = 500;
const LIST_KEY = /"(messages|input)"\s*:\s*$/;
const IN_STRING = /["\\\n]/g;
const IN_VALUE = /["{}[\]\n]/g;

/**
 * Cuts JSON text into rows as it streams in, holding one row at a time. Unlike a streaming parser it keeps each row's
 * exact text, and goes on after damage.
 */
export class Splitter {
  /** The lines on which damaged rows start. */
  readonly damaged = new Set<number>();
  /** Set if the text starts with a document: a list of rows, bare or under `messages` or `input`. */
  frame: Frame | undefined;
  /** Whether rows have come after the document. */
  isFollowed = false;

  #place: "top" | "list" | "tail" = "top";
  #line = 1;
  #startsLine = true;
  #rows = 0;
  #skipsLine = false;
  /** The text since the last row of a document. */
  #gap = "";

  #value = "";
  #valueLine = 1;
  #depth = 0;
  #isTooDeep = false;
  #inString = false;
  #isEscaped = false;

  *write(text: string): Generator<Row> {
    for (let at = 0; at < text.length; ) {
      if (this.#depth === 0) {
        at = this.#between(text, at);
        continue;
      }
      at = this.#within(text, at);
      if (this.#value.length > LIMITS.transcriptRecord) {
        const message = `The record on line ${this.#valueLine} is over ${LIMITS.transcriptRecord / 2 ** 20} MiB.`;
        throw new RespoolError("TOO_LARGE", message, "Import a copy of the file without it.");
      }
      if (this.#depth === 0 && this.#value !== "") yield* this.#finishValue();
    }
  }

  /** Reports what the end of the text cut short. */
  end(): void {
    if (this.#depth > 0) this.damaged.add(this.#valueLine);
    else if (this.#place === "list") this.damaged.add(this.#line);
    if (this.frame && this.#place !== "top") this.frame.tail = isBare(this.frame) ? "]" : "]}";
  }

  /** Takes one character that is outside any row. */
  #between(text: string, at: number): number {
    const character = text.charAt(at);
    if (character === "\n") [this.#line, this.#skipsLine] = [this.#line + 1, false];
    if (this.#skipsLine || character === "\r" || character === "\ufeff") return at + 1;

    if (character === "{") {
      this.#open("{");
    } else if (" \t\n".includes(character) || (character === "," && this.#place === "list")) {
      if (this.#place === "list") this.#gap += character;
      else if (this.frame && !this.isFollowed && !this.frame.tail.endsWith("\n")) this.frame.tail += character;
    } else if (character === "[" && this.#mayOpenList) {
      this.#openList("[");
    } else if (character === "]" && this.frame && this.#place === "list") {
      this.#closeList(this.frame);
    } else {
      this.damaged.add(this.#line);
      // After a crash, a good row may follow NUL bytes on their line.
      this.#skipsLine = character !== "\0" && this.#place === "top";
    }
    return at + 1;
  }

  /** Takes text up to the end of the open value, or of the piece. */
  #within(text: string, start: number): number {
    let at = start;
    while (at < text.length && this.#depth > 0) {
      if (this.#startsLine && text[at] === "{" && this.#isCutShort(text.slice(start, at))) {
        this.damaged.add(this.#valueLine);
        [this.#value, this.#depth] = ["", 0];
        return at;
      }
      if (this.#isEscaped && text[at] !== "\n") at++;
      this.#isEscaped = this.#startsLine = false;
      const stops = this.#inString ? IN_STRING : IN_VALUE;
      stops.lastIndex = at;
      if (!stops.test(text)) {
        at = text.length;
        break;
      }
      at = stops.lastIndex;
      const stop = text[at - 1];
      if (stop === "\n") [this.#line, this.#startsLine, this.#inString] = [this.#line + 1, true, false];
      else if (stop === "\\") this.#isEscaped = true;
      else if (stop === '"') this.#inString = !this.#inString;
      else if (stop === "}" || stop === "]") this.#depth--;
      else if (stop === "[" && this.#depth === 1 && this.#mayOpenList) {
        const head = this.#value + text.slice(start, at - 1);
        if (LIST_KEY.test(head.slice(-100))) {
          this.#openList(`${head}[`);
          return at;
        }
        this.#depth++;
      } else if (++this.#depth > MAX_DEPTH) this.#isTooDeep = true;
    }
    this.#value += text.slice(start, at);
    return at;
  }

  /** Whether a `{` in the first column starts the next row. It does unless this row is pretty-printed with no indent. */
  #isCutShort(latest: string): boolean {
    return this.#place === "top" && !/^\{\r?\n"/.test(this.#value.slice(0, 4) + latest.slice(0, 4));
  }

  get #mayOpenList(): boolean {
    return this.#rows === 0 && !this.frame;
  }

  #open(text: string): void {
    [this.#value, this.#valueLine, this.#depth] = [text, this.#line, 1];
    this.#startsLine = this.#inString = this.#isEscaped = this.#isTooDeep = false;
  }

  #openList(head: string): void {
    this.frame = { head: head.replaceAll("\r", ""), gap: ",", tail: "" };
    [this.#place, this.#value, this.#depth, this.#gap] = ["list", "", 0, ""];
  }

  #closeList(frame: Frame): void {
    const [isEmpty, closing] = [this.#rows === 0, `${this.#gap.replaceAll(",", "")}]`];
    // An object whose list is empty is no document, but a row like any other.
    if (isEmpty) this.frame = undefined;
    this.#place = isEmpty || isBare(frame) ? "top" : "tail";
    if (isBare(frame)) frame.tail = closing;
    else this.#open(isEmpty ? frame.head + closing : closing);
  }

  *#finishValue(): Generator<Row> {
    const { frame } = this;
    const text = this.#valueLine === this.#line ? this.#value : this.#value.replaceAll("\r", "");
    this.#value = "";
    if (frame && this.#place === "tail") {
      [frame.tail, this.#place] = [text, "top"];
      return;
    }
    const value = this.#isTooDeep ? undefined : parsed(text);
    if (frame && this.#place === "list") {
      const space = this.#gap.replaceAll(",", "");
      if (this.#rows === 0) frame.head += space;
      if (this.#rows === 0 || this.#rows === 1) frame.gap = `,${space}`;
      this.#gap = "";
    } else if (frame) this.isFollowed = true;
    if (!isObject(value)) this.damaged.add(this.#valueLine);
    else yield { text, value, line: this.#valueLine };
    this.#rows++;
  }
}

export function isBare({ head }: Frame): boolean {
  return head.startsWith("[");
}
