import { jj, jjWithWatchman } from "./jj.ts";
import { respool } from "./respool.ts";
import { shadowGit } from "./shadow-git.ts";
import type { Tool } from "./tool.ts";

/** Respool, then its peers. */
export const TOOLS: Tool[] = [respool, shadowGit, jj, jjWithWatchman];
