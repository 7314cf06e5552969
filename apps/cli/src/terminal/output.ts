import type { Writable } from "node:stream";
import { messageOf, RespoolError, systemCode } from "@respool/model/errors";
import { UNSAFE } from "@respool/model/unsafe-text";
import { type Lines, render } from "./text.ts";

type Stream = Writable & { columns?: number; rows?: number };

const BATCH_LENGTH = 64 * 1024;
/** What a write gives once the reader has gone, as `head` does. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EOF", "ERR_STREAM_DESTROYED"];

const opened = new Set<Stream>();

/** Standard output or standard error. It is opened on first use, which saves start-up time. */
export class Output {
  readonly isTerminal: boolean;
  readonly #open: () => Stream;
  readonly #flags: { color?: boolean };
  #readerGone = false;

  constructor(open: () => Stream, isTerminal: boolean, flags: { color?: boolean }) {
    this.#open = open;
    this.isTerminal = isTerminal;
    this.#flags = flags;
  }

  get stream(): Stream {
    const stream = this.#open();
    // Each write hears of its own failure.
    if (!opened.has(stream)) opened.add(stream.on("error", () => {}));
    return stream;
  }

  get color(): boolean {
    const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
    if (this.#flags.color !== undefined) return this.#flags.color;
    if (NO_COLOR) return false;
    if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
    return this.isTerminal && TERM !== "dumb";
  }

  /** Whether a program reads this, and so needs a patch's exact bytes. Only `--color` says otherwise of a pipe. */
  get wantsExactBytes(): boolean {
    return !this.isTerminal && !this.#flags.color;
  }

  /** Columns to fit a line in. A pipe has no limit. */
  get width(): number {
    return this.isTerminal ? this.stream.columns || 80 : Number.POSITIVE_INFINITY;
  }

  /** Writes lines as they come, and stops asking for more once the reader has gone. */
  async print(lines: Lines): Promise<void> {
    const { color } = this;
    let batch = "";
    const flush = (): Promise<void> => {
      const text = batch;
      batch = "";
      return this.write(text);
    };
    // Lines go out in batches, and whenever their source makes us wait.
    let idle: NodeJS.Immediate | undefined;
    let written = Promise.resolve();
    try {
      for await (const text of lines) {
        batch += `${render(text, color)}\n`;
        if (batch.length >= BATCH_LENGTH) await flush();
        if (this.#readerGone) return;
        idle ??= setImmediate(() => {
          idle = undefined;
          written = Promise.all([written, flush()]).then(() => {});
          written.catch(() => {});
        });
      }
    } finally {
      clearImmediate(idle);
      await Promise.all([written, flush()]);
    }
  }

  json(value: unknown): Promise<void> {
    return this.write(`${jsonText(value, this.isTerminal)}\n`);
  }

  /** Resolves once the system has taken the text. A reader that has gone is no error. */
  write(text: string): Promise<void> {
    if (text === "" || this.#readerGone) return Promise.resolve();
    return new Promise<void>((resolve, reject) => {
      this.stream.write(text, (error) => (error ? reject(error) : resolve()));
    }).catch((cause: unknown) => {
      this.#readerGone ||= READER_GONE.includes(systemCode(cause) ?? "");
      if (this.#readerGone) return;
      const message = `Cannot write the output: ${messageOf(cause)}.`;
      throw new RespoolError("WRITE_FAILED", message, "Send it somewhere else.", { cause });
    });
  }
}

/** Waits until everything written has left this process, since `process.exit` drops what a pipe has not taken. */
export async function flushOutput(): Promise<void> {
  const waiting = [...opened].filter((stream) => stream.writableLength > 0 && !stream.destroyed);
  await Promise.all(waiting.map((stream) => new Promise((resolve) => stream.write("", resolve))));
}

/** JSON, with the characters escaped that `JSON.stringify` leaves and a terminal obeys. */
export function jsonText(value: unknown, indent: boolean): string {
  return escapedJson(JSON.stringify(value, null, indent ? 2 : undefined));
}

export function escapedJson(json: string): string {
  return json.replace(UNSAFE, (character) =>
    character === "\n" ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
