import { blue, cyan, green, magenta, red, type Text, yellow } from "../terminal/text.ts";

const COLORS = [green, blue, magenta, cyan, yellow, red];

/** The part of the graph that belongs to one op. Each lane takes two columns. */
export interface Drawn {
  /** Lanes that end at the op come together here. */
  above?: Text;
  node: Text;
  /** The op's further edges leave here. */
  below?: Text;
  /** For more lines of text about the op, between `node` and `below`. */
  through: Text;
}

/** Draws a graph one op at a time, children first. A lane runs from an op down to the one that it leads to. */
export class Lanes {
  /** The op that each lane waits for. */
  readonly #awaited: (string | undefined)[] = [];

  draw(id: string, edges: readonly string[], mark: Text): Drawn {
    const awaited = this.#awaited;
    const [own = this.#free(0), ...ending] = awaited.flatMap((op, lane) => (op === id ? [lane] : []));
    const above = ending.length > 0 ? this.#link(own, ending, "┴", "╯") : undefined;
    for (const lane of ending) awaited[lane] = undefined;

    awaited[own] = id;
    const node = this.#row((lane) => (lane === own ? [mark, " "] : undefined));
    const [first, ...others] = edges;
    awaited[own] = first;
    const through = this.#row(() => undefined);
    const starting = others.map((op) => {
      const lane = this.#free(own + 1);
      awaited[lane] = op;
      return lane;
    });
    return { above, node, through, below: starting.length > 0 ? this.#link(own, starting, "┬", "╮") : undefined };
  }

  #free(from: number): number {
    let lane = from;
    while (this.#awaited[lane] !== undefined) lane++;
    return lane;
  }

  /** A line from lane `own` to some on its right, which passes behind the lanes in between. */
  #link(own: number, lanes: readonly number[], tee: string, corner: string): Text {
    const last = lanes.at(-1) ?? own;
    return this.#row((lane) => {
      if (lane < own || lane > last) return undefined;
      if (lane === last) return colored(last, corner + (this.#width() > last + 1 ? " " : ""));
      const glyph = lane === own ? "├" : lanes.includes(lane) ? tee : this.#awaited[lane] ? "│" : "─";
      return [colored(glyph === "─" ? last : lane, glyph), colored(last, "─")];
    });
  }

  #width(): number {
    return 1 + this.#awaited.findLastIndex((op) => op !== undefined);
  }

  #row(special: (lane: number) => Text | undefined): Text {
    return Array.from(
      { length: this.#width() },
      (_, lane) => special(lane) ?? (this.#awaited[lane] ? colored(lane, "│ ") : "  "),
    );
  }
}

function colored(lane: number, text: string): Text {
  return COLORS[lane % COLORS.length]?.(text) ?? text;
}
