import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PLAIN_GIT } from "../lib/git-environment.ts";
import { textOf } from "../lib/output.ts";
import { npm, ROOT } from "../lib/programs.mjs";
import type { Scratch } from "../lib/scratch.ts";
import { userEnvironment } from "./user.ts";

/** What to give to `npm install`. */
export interface Sources {
  tarball: string;
  gitUrl: string;
}

/** Both are made from a copy of the working tree, so they hold uncommitted work, and no `node_modules` or `dist`. */
export function makeSources(scratch: Scratch): Sources {
  const copy = scratch.folder("repository");
  const paths = textOf(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const path of paths.split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(copy, path), { verbatimSymlinks: true });
  }
  const identity = ["-c", "user.name=check", "-c", "user.email=check@example.com"];
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "The working tree"]]) {
    textOf(["git", ...identity, ...args], { cwd: copy, env: PLAIN_GIT });
  }

  const packed = scratch.folder("packed");
  textOf(npm("pack", "--pack-destination", packed), { cwd: copy, env: userEnvironment(scratch) });
  const [tarball = ""] = readdirSync(packed);
  return { tarball: join(packed, tarball), gitUrl: `git+${pathToFileURL(copy)}` };
}
