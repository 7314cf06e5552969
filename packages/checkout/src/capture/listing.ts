import { lstatSync, type Stats } from "node:fs";
import { sep } from "node:path";
import type { Work } from "@respool/store";
import { IF_PRESENT } from "../disk.ts";

/** How many names are looked at between two chances for other work. */
const STRIDE = 256;

/** The names in one folder, and the stat of each that is a plain file. */
export interface Listing {
  names: string[];
  files: (Stats | undefined)[];
}

/** Takes the stats of `names`, which are in `dir`. */
export async function listFiles(dir: string, names: string[], work: Work): Promise<Listing> {
  const listing: Listing = { names, files: [] };
  while (extend(listing, dir + sep) < names.length) await work.advance(0);
  return listing;
}

function extend({ names, files }: Listing, lead: string): number {
  const end = Math.min(names.length, files.length + STRIDE);
  while (files.length < end) files.push(fileStats(lead + names[files.length]));
  return end;
}

/** A failure is left for whoever goes on to look at that path, since nothing vouches for a name with no stat. */
export function fileStats(file: string): Stats | undefined {
  try {
    const stats = lstatSync(file, IF_PRESENT);
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}
