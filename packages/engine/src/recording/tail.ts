import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { RespoolError, systemCode } from "@respool/model";
import type { RecordingRow, Work } from "@respool/store";
import { type Agent, type Heard, LiveTranscript } from "@respool/transcripts";
import { unreadable } from "../transcript/files.ts";
import type { Report } from "./report.ts";

const CHUNK = 256 * 1024;

/** How far one recording's transcript has been read. It is only a cache: a new one reads from the start. */
export class Tail {
  live: LiveTranscript;
  #rows = 0;
  readonly #fresh: () => LiveTranscript;
  #file = "";
  #offset = 0;
  #decoder = new StringDecoder("utf8");

  constructor({ agent, subagent }: RecordingRow) {
    this.#fresh = () => new LiveTranscript(agent as Agent, subagent !== "");
    this.live = this.#fresh();
  }

  /** Refuses rows that would leave a hole. */
  require(from: number): void {
    if (from <= this.#rows) return;
    const message = `These rows follow ${from} others, and the daemon has ${this.#rows}.`;
    throw new RespoolError("ROWS_MISSING", message, "Send the report again, with the rows from 0.");
  }

  /** Rows from 0 replace all that came before. */
  take({ from, texts }: NonNullable<Report["rows"]>): Heard[] {
    if (from === 0) this.#restart();
    const fresh = texts.slice(this.#rows - from);
    this.#rows += fresh.length;
    return [...fresh.flatMap((text) => [...this.live.write(`${text}\n`)]), ...this.live.settle()];
  }

  /** What is new in a file. An agent may name its transcript before it has made it. `hold` gives what is kept of each. */
  async read(path: string, work: Work, hold: (one: Heard) => Heard): Promise<Heard[]> {
    const heard: Heard[] = [];
    let fd: number | undefined;
    try {
      fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const { size, ino } = fstatSync(fd);
      if (this.#file !== `${ino} ${path}` || size < this.#offset) this.#restart(`${ino} ${path}`);
      while (this.#offset < size) {
        const chunk = Buffer.allocUnsafe(Math.min(CHUNK, size - this.#offset));
        const length = readSync(fd, chunk, 0, chunk.length, this.#offset);
        if (length === 0) break;
        this.#offset += length;
        for (const one of this.live.write(this.#decoder.write(chunk.subarray(0, length)))) heard.push(hold(one));
        await work.advance(0, length);
      }
    } catch (error) {
      if (systemCode(error) !== "ENOENT") throw unreadable(path, error);
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
    return [...heard, ...this.live.settle()];
  }

  #restart(file = ""): void {
    [this.live, this.#decoder] = [this.#fresh(), new StringDecoder("utf8")];
    [this.#rows, this.#offset, this.#file] = [0, 0, file];
  }
}
