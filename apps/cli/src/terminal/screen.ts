import { emitKeypressEvents, type Key } from "node:readline";
import { clipped } from "./layout.ts";
import type { Output } from "./output.ts";
import { unwrapped } from "./progress.ts";
import { render, type Text } from "./text.ts";

const ENTER = "\x1b[?1049h\x1b[?25l";
const LEAVE = "\x1b[?25h\x1b[?1049l";

export interface ScreenEvents {
  onKey(key: Key): void;
  onResize(): void;
  /** The process was told to end, or the terminal has gone. */
  onEnd(): void;
}

/** The terminal's alternate screen and its raw keys, held until `close`. */
export class Screen {
  readonly #output: Output;
  readonly #listeners: [NodeJS.EventEmitter, string, (text: unknown, key: Key) => void][];

  constructor(output: Output, { onKey, onResize, onEnd }: ScreenEvents) {
    this.#output = output;
    this.#listeners = [
      [process.stdin, "keypress", (_, key) => onKey(key)],
      [process.stdin, "end", onEnd],
      [output.stream, "resize", onResize],
      [process, "SIGINT", onEnd],
      [process, "SIGTERM", onEnd],
    ];
    emitKeypressEvents(process.stdin);
    for (const [emitter, event, listener] of this.#listeners) emitter.on(event, listener);
    process.stdin.setRawMode(true).resume();
    output.stream.write(ENTER);
  }

  get width(): number {
    return this.#output.width;
  }

  get height(): number {
    return this.#output.stream.rows || 24;
  }

  draw(lines: readonly Text[]): void {
    const rows = lines.slice(0, this.height).map((text) => render(clipped(text, this.width - 1), this.#output.color));
    this.#output.stream.write(unwrapped(`\x1b[H${rows.join("\x1b[K\r\n")}\x1b[J`));
  }

  close(): void {
    for (const [emitter, event, listener] of this.#listeners) emitter.off(event, listener);
    this.#output.stream.write(LEAVE);
    process.stdin.setRawMode(false).pause();
  }
}
