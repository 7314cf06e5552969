import { ruleFor } from "@respool/checkout";
import type { LargePath } from "@respool/store";

const MOST_PATHS = 5;
/** A child is named in place of its folder if it has this share of the folder's bytes. */
const LIONS_SHARE = 0.5;

interface Node {
  bytes: number;
  children?: Map<string, Node>;
}

/** Adds up bytes by path, to name the files and folders that cost most. */
export class PathTotals {
  readonly #roots = new Map<string | null, Node>();

  add(dir: string | null, path: string, bytes: number): void {
    let node = childOf(this.#roots, dir);
    for (const name of path === "" ? [] : path.split("/")) {
      node.children ??= new Map();
      node = childOf(node.children, name);
      node.bytes += bytes;
    }
  }

  largest(): LargePath[] {
    const tops = [...this.#roots].flatMap(([dir, { children = [] }]) =>
      [...children].map(([name, node]) => narrowed(dir, name, node)),
    );
    return tops.sort((a, b) => b.bytes - a.bytes).slice(0, MOST_PATHS);
  }
}

function childOf<Name>(nodes: Map<Name, Node>, name: Name): Node {
  const node = nodes.get(name) ?? { bytes: 0 };
  nodes.set(name, node);
  return node;
}

/** The deepest path that still accounts for most of `path`, so that its rule leaves out no more than it must. */
function narrowed(dir: string | null, path: string, { bytes, children }: Node): LargePath {
  for (const [name, child] of children ?? [])
    if (child.bytes > bytes * LIONS_SHARE) return narrowed(dir, `${path}/${name}`, child);
  const slash = children ? "/" : "";
  return { dir, path: path + slash, bytes, rule: ruleFor(path) + slash };
}
