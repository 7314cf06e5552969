import type { Key } from "node:readline";
import type { OpSummary, RewindBody, SessionClient } from "@respool/client";
import { toRespoolError } from "@respool/model/errors";
import { cancelled } from "../invocation.ts";
import type { Output } from "../terminal/output.ts";
import { Screen } from "../terminal/screen.ts";
import { listHeight, type Mode, type PickerRow, pickerLines } from "./picker-view.ts";
import { previewRewind } from "./preview.ts";
import type { Targets } from "./targets.ts";

export interface Picked extends Mode {
  op: OpSummary;
}

const PARTS: Mode["only"][] = [undefined, "files", "chat"];

/**
 * A full-screen list of points, each with what a rewind to it would change. Only the rows in view get a dry run, one
 * at a time and the chosen row first, so a long session opens as quickly as a short one and keys never wait.
 */
export class Picker {
  readonly #session: SessionClient;
  readonly #targets: Targets;
  readonly #others: RewindBody["others"];
  readonly #closed = new AbortController();
  #mode: Mode;
  #previews = new Map<string, PickerRow["preview"]>();
  #cursor = 0;
  #top = 0;
  #working = false;

  constructor(session: SessionClient, targets: Targets, { before, only, others }: Omit<RewindBody, "to">) {
    this.#session = session;
    this.#targets = targets;
    this.#others = others;
    this.#mode = { before, only };
  }

  /** Shows the list until a point is picked. Leaving it throws `CANCELLED`. */
  async pick(output: Output): Promise<Picked> {
    let screen: Screen | undefined;
    try {
      return await new Promise<Picked>((resolve, reject) => {
        const update = (): void => void (screen && this.#update(screen).catch(reject));
        const onEnd = (): void => reject(cancelled());
        const onKey = (key: Key): void => {
          const op = this.#targets.ops[this.#cursor];
          if (op && (key.name === "return" || key.name === "enter")) resolve({ op, ...this.#mode });
          else if (key.name === "escape" || key.name === "q" || (key.ctrl && key.name === "c")) onEnd();
          else if (screen) this.#press(key, listHeight(screen.height));
          update();
        };
        screen = new Screen(output, { onKey, onResize: update, onEnd });
        update();
      });
    } finally {
      this.#closed.abort();
      screen?.close();
    }
  }

  #press({ name = "" }: Key, height: number): void {
    const { before, only } = this.#mode;
    if (name === "b") this.#setMode({ before: !before, only });
    if (name === "o") this.#setMode({ before, only: PARTS[(PARTS.indexOf(only) + 1) % PARTS.length] });
    const steps = new Map(
      Object.entries({
        up: -1,
        k: -1,
        down: 1,
        j: 1,
        pageup: -height,
        pagedown: height,
        home: -Infinity,
        end: Infinity,
      }),
    );
    this.#cursor = Math.max(0, Math.min(this.#targets.ops.length - 1, this.#cursor + (steps.get(name) ?? 0)));
  }

  #setMode(mode: Mode): void {
    this.#mode = mode;
    this.#previews = new Map();
  }

  /** Draws, and then fetches whatever the view lacks, drawing again as each piece comes. */
  async #update(screen: Screen): Promise<void> {
    this.#draw(screen);
    if (this.#working) return;
    this.#working = true;
    while (!this.#closed.signal.aborted && (await this.#fetchOne(listHeight(screen.height)))) this.#draw(screen);
    this.#working = false;
  }

  async #fetchOne(height: number): Promise<boolean> {
    const { ops, complete } = this.#targets;
    const wanted = this.#top + 3 * height;
    if (!complete && ops.length < wanted) return this.#targets.load(wanted).then(() => true);

    // A change of mode swaps the map, so a late answer lands in the one that it was asked for.
    const previews = this.#previews;
    const op = [ops[this.#cursor], ...ops.slice(this.#top, this.#top + height)].find(
      (op) => op && !previews.has(op.id),
    );
    if (!op) return false;
    const body = { ...this.#mode, to: op.id, others: this.#others };
    previews.set(
      op.id,
      await previewRewind(this.#session, body, { signal: this.#closed.signal }).catch(toRespoolError),
    );
    return true;
  }

  #draw(screen: Screen): void {
    if (this.#closed.signal.aborted) return;
    const { ops, complete } = this.#targets;
    const height = listHeight(screen.height);
    this.#top = Math.max(this.#cursor - height + 1, Math.min(this.#top, this.#cursor));
    const rows = ops.slice(this.#top, this.#top + height).map((op) => ({ op, preview: this.#previews.get(op.id) }));
    const place = `${this.#cursor + 1} of ${ops.length}${complete ? "" : "+"}`;
    screen.draw(pickerLines({ rows, chosen: this.#cursor - this.#top, mode: this.#mode, place }, screen));
  }
}
