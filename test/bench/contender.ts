import type { Scratch } from "../../scripts/lib/scratch.ts";
import { flushDisk, readAll } from "./settle.ts";
import type { Recorder, Tool } from "./tools/tool.ts";

/** A tool with a copy of the tree to itself, so that it never sees another's writes. */
export class Contender {
  readonly name: string;
  readonly dir: string;
  readonly #tool: Tool;
  readonly #scratch: Scratch;
  #recorder: Recorder | undefined;

  constructor(tool: Tool, dir: string, scratch: Scratch) {
    this.name = tool.name;
    this.dir = dir;
    this.#tool = tool;
    this.#scratch = scratch;
  }

  /** The store of the last `startOver`. */
  get recorder(): Recorder | undefined {
    return this.#recorder;
  }

  /** Replaces the store with an empty one. The caller takes its first capture. */
  async startOver(): Promise<Recorder> {
    await this.close();
    this.#recorder = await this.#tool.open(this.dir, this.#scratch);
    readAll(this.dir);
    await flushDisk(this.dir);
    return this.#recorder;
  }

  async close(): Promise<void> {
    await this.#recorder?.close();
    this.#recorder = undefined;
  }
}
