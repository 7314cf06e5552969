import type { Progress } from "@respool/client";
import { bytes, number } from "../views/words.ts";
import type { Output } from "./output.ts";
import { cyan, dim, joined, render, type Text } from "./text.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** Milliseconds between plain lines, where there is no terminal to redraw. */
const PLAIN_INTERVAL = 3000;

export const ERASE_LINE = "\r\x1b[K";

/** Keeps the terminal from wrapping the text, so that each line takes exactly one row. */
export function unwrapped(text: string): string {
  return `\x1b[?7l${text}\x1b[?7h`;
}

/** The progress of one call: a live line on a terminal, an occasional plain line elsewhere. */
export class ProgressLine {
  readonly #output: Output;
  #frames = 0;
  #lastPlain = Date.now();

  constructor(output: Output) {
    this.#output = output;
  }

  show(progress: Progress): void {
    const { color, isTerminal } = this.#output;
    if (isTerminal && process.env.TERM !== "dumb") {
      const spinner = cyan(FRAMES.charAt(this.#frames++ % FRAMES.length));
      this.#output.stream.write(ERASE_LINE + unwrapped(render([spinner, " ", describe(progress)], color)));
    } else if (Date.now() - this.#lastPlain >= PLAIN_INTERVAL) {
      this.#lastPlain = Date.now();
      this.#output.stream.write(`${render(describe(progress), color)}\n`);
    }
  }

  clear(): void {
    if (this.#frames > 0) this.#output.stream.write(ERASE_LINE);
  }
}

function describe({ step, done, total, bytes: size }: Progress): Text {
  const count = total ? `${Math.floor((100 * done) / total)}% (${number(done)} of ${number(total)})` : number(done);
  return joined([done > 0 || total ? `${step}: ${count}` : step, size > 0 && dim(bytes(size))], ", ");
}
