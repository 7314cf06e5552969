import type { Entry, Version } from "../files/entry.ts";
import { nameOf } from "../files/paths.ts";
import type { Objects } from "../objects.ts";
import { markedSides } from "./conflict.ts";
import { contentAt, contentKey } from "./versions.ts";

/** The sides that markers cannot show, each at the path where it lands beside the file. */
export function besides(objects: Objects, path: string, entry: Entry | null): [string, Version][] {
  const content = contentAt(entry);
  const others = content?.conflict?.sides.slice(1).filter((side) => side !== null) ?? [];
  return markedSides(objects, content) ? [] : others.map((side) => [besidePath(path, side), side]);
}

/** `logo.png` gives `logo.conflict-1a2b3c4d.png`: the same for the same content, and it still opens. */
export function besidePath(path: string, version: Version): string {
  const extension = /(?<=.)\.[^.]{1,10}$/.exec(nameOf(path))?.[0] ?? "";
  return `${path.slice(0, path.length - extension.length)}.conflict-${contentKey(version).slice(0, 8)}${extension}`;
}

export function isBesidePath(path: string): boolean {
  return /\.conflict-[0-9a-f]{8}[^/]*$/.test(path);
}
