import * as fs from "node:fs";
import { join } from "node:path";

/** `content` is a file's bytes or a symlink's target. Only files have a mode. */
export interface Item {
  type: "file" | "symlink" | "folder";
  mode: number;
  content: Buffer;
}

/** Everything in a folder by path, parents first, read straight from the disk. */
export type Listing = Map<string, Item>;

export interface Difference {
  path: string;
  problem: string;
}

export function list(dir: string, below = "", listing: Listing = new Map()): Listing {
  for (const name of fs.readdirSync(join(dir, below))) {
    const path = join(below, name);
    const file = join(dir, path);
    const stats = fs.lstatSync(file);
    if (stats.isDirectory()) list(dir, path, listing.set(path, { type: "folder", mode: 0, content: Buffer.alloc(0) }));
    else if (stats.isSymbolicLink())
      listing.set(path, { type: "symlink", mode: 0, content: fs.readlinkSync(file, "buffer") });
    else listing.set(path, { type: "file", mode: stats.mode & 0o777, content: fs.readFileSync(file) });
  }
  return listing;
}

export function differences(found: Listing, wanted: Listing): Difference[] {
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((path) => {
    const problem = problemWith(found.get(path), wanted.get(path));
    return problem ? [{ path, problem }] : [];
  });
}

function problemWith(found: Item | undefined, wanted: Item | undefined): string | undefined {
  if (!found) return "is missing";
  if (!wanted) return "should not be there";
  if (found.type !== wanted.type) return `is a ${found.type}, not a ${wanted.type}`;
  if (found.mode !== wanted.mode) return `has mode ${found.mode.toString(8)}, not ${wanted.mode.toString(8)}`;
  return found.content.equals(wanted.content) ? undefined : "has other content";
}

/** Changes a folder that holds `found` to hold `wanted`. Like an agent, it touches only what differs. */
export function transform(dir: string, found: Listing, wanted: Listing): void {
  const paths = differences(found, wanted).map(({ path }) => path);
  // All removals come first: afterwards, a path's parent may be a file or a symlink.
  for (const path of paths) if (found.has(path)) fs.rmSync(join(dir, path), { recursive: true, force: true });
  for (const path of paths) {
    const [file, item] = [join(dir, path), wanted.get(path)];
    if (item?.type === "folder") fs.mkdirSync(file);
    if (item?.type === "symlink") fs.symlinkSync(item.content, file);
    if (item?.type === "file") {
      fs.writeFileSync(file, item.content);
      fs.chmodSync(file, item.mode);
    }
  }
}
