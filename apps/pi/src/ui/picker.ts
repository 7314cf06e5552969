import type { ExtensionContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { messageOf } from "@respool/model/errors";
import type { Target, Targets } from "../commands/targets.ts";
import { choose } from "./say.ts";
import { clipped } from "./text.ts";

const TITLE = "Rewind to which point?";
const KEYS = "up/down move, enter choose, esc cancel";
const MOST_ROWS = 10;
const PREVIEW_ROWS = 6;
/** The rows that Pi's footer and the picker's frame and preview take. */
const OTHER_ROWS = PREVIEW_ROWS + 11;
/** How many points a client with no terminal is offered at a time. */
const PAGE = 100;
const COLORS: Record<string, "success" | "warning" | "error"> = { "  +": "success", "  ~": "warning", "  -": "error" };

/** Says in at most `rows` lines what a rewind to a target would do. */
export type Preview = (target: Target, rows: number) => Promise<string>;

interface Screen {
  requestRender(): void;
  terminal: { rows: number };
}

/** Lets the user choose a point, newest first. `undefined` if they choose none. */
export async function pick(ctx: ExtensionContext, targets: Targets, preview: Preview): Promise<Target | undefined> {
  await targets.load(PAGE);
  const picked = await ctx.ui.custom<Target | null | undefined>(
    (screen, theme, keys, done) => new Picker({ screen, theme, keys, done, targets, preview }),
  );
  if (picked !== undefined) return picked ?? undefined;

  // Over RPC, Pi has plain lists only.
  for (let from = 0; ; from += PAGE) {
    await targets.load(from + PAGE + 1);
    const older = targets.all.length > from + PAGE ? [{ label: "Older…" }] : [];
    const chosen = await choose<Target | { label: string }>(ctx, TITLE, [
      ...targets.all.slice(from, from + PAGE),
      ...older,
    ]);
    if (!chosen || "point" in chosen) return chosen;
  }
}

interface Parts {
  screen: Screen;
  theme: Theme;
  keys: KeybindingsManager;
  done(target: Target | null): void;
  targets: Targets;
  preview: Preview;
}

/** A list of points, above the files that the selected one would change. */
class Picker {
  readonly #parts: Parts;
  readonly #previews = new Map<Target, string>();
  #selected = 0;
  #isFetching = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    void this.#fetch();
  }

  render(width: number): string[] {
    const { theme, targets } = this.#parts;
    const { all, isComplete } = targets;
    const rows = this.#rows;
    const first = Math.max(0, Math.min(this.#selected - Math.floor(rows / 2), all.length - rows));
    const list = all.slice(first, first + rows).map(({ label, point }, index) => {
      const isSelected = first + index === this.#selected;
      const text = clipped(` ${isSelected ? ">" : " "} ${label}`, width);
      return isSelected ? theme.bold(theme.fg("accent", text)) : theme.fg(point.before ? "text" : "muted", text);
    });
    const target = all[this.#selected];
    const said = ((target && this.#previews.get(target)) ?? "Looking…").split("\n");
    const preview = Array.from({ length: PREVIEW_ROWS }, (_, row) => said[row] ?? "").map((line) =>
      theme.fg(COLORS[line.slice(0, 3)] ?? "text", clipped(` ${line}`, width)),
    );
    const rule = theme.fg("border", "─".repeat(width));
    const title = theme.bold(clipped(` ${TITLE} (${this.#selected + 1}/${all.length}${isComplete ? "" : "+"})`, width));
    return [rule, title, "", ...list, "", ...preview, theme.fg("dim", clipped(` ${KEYS}`, width)), rule];
  }

  handleInput(data: string): void {
    const { keys, done, targets } = this.#parts;
    const is = (key: "up" | "down" | "pageUp" | "pageDown" | "confirm" | "cancel"): boolean =>
      keys.matches(data, `tui.select.${key}`);
    if (is("cancel")) done(null);
    else if (is("confirm")) done(targets.all[this.#selected] ?? null);
    else if (is("up") || is("pageUp")) this.#step(is("up") ? -1 : -this.#rows);
    else if (is("down") || is("pageDown")) this.#step(is("down") ? 1 : this.#rows);
  }

  invalidate(): void {}

  get #rows(): number {
    return Math.max(3, Math.min(MOST_ROWS, this.#parts.screen.terminal.rows - OTHER_ROWS));
  }

  #step(by: number): void {
    this.#selected = Math.max(0, Math.min(this.#parts.targets.all.length - 1, this.#selected + by));
    this.#parts.screen.requestRender();
    void this.#fetch();
  }

  /** One request at a time, so that a held key does not queue one for each point that it passes. */
  async #fetch(): Promise<void> {
    const { targets, preview, screen } = this.#parts;
    const target = targets.all[this.#selected];
    if (this.#isFetching || !target || this.#previews.has(target)) return;
    this.#isFetching = true;
    const text = targets.load(this.#selected + PAGE).then(() => preview(target, PREVIEW_ROWS));
    this.#previews.set(target, await text.catch(messageOf));
    this.#isFetching = false;
    screen.requestRender();
    await this.#fetch();
  }
}
