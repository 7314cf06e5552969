import { closeSync, lstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { messageOf, RespoolError, systemCode } from "@respool/model";

export const IF_PRESENT = { throwIfNoEntry: false } as const;

/** Whether an error means that nothing is at the path, or that nothing can be. */
export function isAbsence(error: unknown): boolean {
  const code = systemCode(error);
  return code === "ENOENT" || code === "ENOTDIR" || code === "ENAMETOOLONG";
}

export function isDenial(error: unknown): boolean {
  const code = systemCode(error);
  return code === "EACCES" || code === "EPERM";
}

export function lstatOrNull(path: string): Stats | null {
  try {
    return lstatSync(path, IF_PRESENT) ?? null;
  } catch (error) {
    if (isAbsence(error)) return null;
    throw error;
  }
}

function isUnusable(error: unknown): boolean {
  return isAbsence(error) || isDenial(error) || systemCode(error) === "ELOOP";
}

export function statOrNull(path: string): Stats | null {
  try {
    return statSync(path, IF_PRESENT) ?? null;
  } catch (error) {
    if (isUnusable(error)) return null;
    throw error;
  }
}

/** A small file of settings. One that is absent, unreadable or no plain file (a pipe would block) counts as empty. */
export function readOrEmpty(path: string): Buffer {
  try {
    return statOrNull(path)?.isFile() ? readFileSync(path) : Buffer.alloc(0);
  } catch (error) {
    if (isUnusable(error)) return Buffer.alloc(0);
    throw error;
  }
}

/**
 * A file in the checkout, where a symlink is never followed. It throws if the file is unreadable: taking an ignore file
 * for empty would capture all that it leaves out.
 */
export function readUnfollowed(path: string): Buffer {
  let fd: number | undefined;
  try {
    if (lstatOrNull(path)?.isFile()) fd = openSync(path, "r");
    return fd === undefined ? Buffer.alloc(0) : readFileSync(fd);
  } catch (error) {
    if (isAbsence(error)) return Buffer.alloc(0);
    throw error;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** What went wrong, without the absolute or staged path that Node puts in its messages. */
function reasonOf(cause: unknown): string {
  return messageOf(cause).replace(/^(E[A-Z]+): ([^,]+),.*$/s, "$2 ($1)");
}

export function readFailed(path: string, cause: unknown): RespoolError {
  if (cause instanceof RespoolError) return cause;
  const hint = "Nothing was recorded. Remove the cause, or leave the path out in .respoolignore, and try again.";
  const inner = (cause as NodeJS.ErrnoException | undefined)?.path;
  const named = inner?.startsWith(path + sep) ? inner : path;
  return new RespoolError("READ_FAILED", `Cannot read ${named || "."}: ${reasonOf(cause)}.`, hint, { cause });
}

/** A move failed, and its files are as they were. */
export function nothingMoved(error: unknown): unknown {
  if (!(error instanceof RespoolError) || error.code !== "WRITE_FAILED") return error;
  return new RespoolError(error.code, error.message, `Neither chat nor files moved. ${error.hint}`, {
    cause: error.cause,
  });
}

/** A move failed, and so did putting its files back. */
export function rollBackFailed(cause: unknown): RespoolError {
  if (cause instanceof RespoolError && ["FOLDER_MISSING", "FOLDER_REPLACED"].includes(cause.code)) return cause;
  const message = `A move that did not finish could not be taken back. ${messageOf(cause)}`;
  const hint =
    "Nothing is lost, but some files have moved. Remove the cause and try again, which first puts them back.";
  return new RespoolError(cause instanceof RespoolError ? cause.code : "WRITE_FAILED", message, hint, { cause });
}

export function writeFailed(path: string, cause: unknown): RespoolError {
  if (cause instanceof RespoolError) return cause;
  const hint = "Check its folder's permissions and the disk's free space, then try again.";
  return new RespoolError("WRITE_FAILED", `Cannot write ${path || "."}: ${reasonOf(cause)}.`, hint, { cause });
}
