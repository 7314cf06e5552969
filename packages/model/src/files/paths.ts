import { RespoolError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

/** Code points that HFS+ leaves out when it compares names. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Version control folders as NTFS also spells them: by short name, with trailing dots or spaces, or with a stream. */
const VERSION_CONTROL = /^(\.(git|jj|hg)|(git|jj|hg)~\d)[. ]*(:.*)?$/is;
/** Most names, and all of them safe. */
const PLAIN_NAME = /^\w[\w.,+ -]*$/;

export function isVersionControlName(name: string): boolean {
  return VERSION_CONTROL.test(name.replace(INVISIBLE, ""));
}

/** Whether one segment of a path stays inside its folder and out of version control, on every platform. */
export function isSafeName(name: string): boolean {
  if (PLAIN_NAME.test(name)) return true;
  if (name === "" || name === "." || name.includes("/") || name.includes("\0") || !name.isWellFormed()) return false;
  return name.split("\\").every((piece) => piece !== ".." && !isVersionControlName(piece));
}

/** Paths are relative, with `/` between names. */
export function isSafePath(path: string): boolean {
  return path.length <= LIMITS.path && path.split("/").every(isSafeName);
}

export function requireSafePath(path: string): string {
  if (isSafePath(path)) return path;
  if (path.length > LIMITS.path) {
    const message = `The path ${JSON.stringify(path.slice(0, 200))}… is over ${LIMITS.path} characters.`;
    throw new RespoolError("BAD_PATH", message, "Give a shorter one.");
  }
  throw new RespoolError(
    "BAD_PATH",
    `The path ${JSON.stringify(path.slice(0, 200))} leaves the folder, enters version control or is malformed.`,
    "Give a path relative to the checkout, with no `..`, `.git` or empty name in it.",
  );
}

/** The root's path is the empty string. */
export function childPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folders that hold `path`, innermost first, without the root. */
export function* foldersOf(path: string): Generator<string> {
  for (let folder = parentPath(path); folder !== ""; folder = parentPath(folder)) yield folder;
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || (path.startsWith(folder) && path[folder.length] === "/");
}

/** Orders by code unit, which unlike `localeCompare` is the same on every replica. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
