import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { RespoolError } from "@respool/model";

/** A path from a request, with symlinks resolved as far as it exists. */
export function realPath(path: string): string {
  if (!isAbsolute(path)) {
    throw new RespoolError(
      "BAD_PATH",
      `${JSON.stringify(path)} is not an absolute path.`,
      "The daemon has its own working directory.",
    );
  }
  try {
    return realpathSync.native(path);
  } catch {
    const full = resolve(path);
    return dirname(full) === full ? full : join(realPath(dirname(full)), basename(full));
  }
}

export function contains(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
