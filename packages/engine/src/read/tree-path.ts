import { basename, dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { RespoolError } from "@respool/model";
import { contains, realPath } from "../host-paths.ts";
import type { Scope } from "../scope.ts";

/** A path as trees have it, from one that is absolute or starts at the top of the checkout. The top itself is "". */
export function treePath({ at }: Scope, given: string): string {
  let path = given;
  if (at && isAbsolute(given)) {
    // The last name may be a symlink of the tree, which is not followed.
    const inside = [given, join(realPath(dirname(given)), basename(given)), realPath(given)];
    path = relative(at.dir, inside.find((one) => contains(at.dir, one)) ?? given);
  }
  path = posix.normalize(path.replaceAll(sep, "/")).replace(/(?<=.)\/$/, "");
  if (isAbsolute(path) || path.split("/")[0] === "..")
    throw new RespoolError("BAD_PATH", `${given} is outside the checkout.`, "Give a path from the checkout's top.");
  return path === "." ? "" : path;
}

/** Whether `path` is `wanted`, or lies in that folder. */
export function isWithin(path: string, wanted: string): boolean {
  return wanted === "" || path === wanted || path.startsWith(`${wanted}/`);
}
