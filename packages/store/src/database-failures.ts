import { getSystemErrorMap } from "node:util";
import { messageOf, REPAIR_HINT, RespoolError } from "@respool/model";

const SQLITE_BUSY = 5;
const SQLITE_IOERR = 10;
const SQLITE_CORRUPT = 11;
const SQLITE_FULL = 13;
const SQLITE_CANTOPEN = 14;
const SQLITE_NOTADB = 26;
const DAMAGE =
  /not a database|malformed (?!JSON)|is malformed|unsupported file format|no such (table|column|index)|has no column|already exists|duplicate column/;
const SQLITE_IOERR_WRITE = 778;

/** Whether another connection holds the file. */
export function isBusy(cause: unknown): boolean {
  return resultCode(cause) === SQLITE_BUSY;
}

/** Whether a write failed part of the way through. */
export function isCutShort(cause: unknown): boolean {
  return resultCode(cause) === SQLITE_FULL || fieldOf(cause, "sqliteExtendedCode") === SQLITE_IOERR_WRITE;
}

/** Says what the driver's or the system's error means for the store at `path`. */
export function failureOf(path: string, cause: unknown): RespoolError {
  const [failed, code] = [`The store, ${path}, failed: ${messageOf(cause)}`, resultCode(cause)];
  // The driver gives no code when it fails to prepare a statement, or to read its rows.
  if (code === SQLITE_CORRUPT || code === SQLITE_NOTADB || DAMAGE.test(failed)) {
    const doubt = failed.includes("is malformed") ? " SQLite also says this of an I/O error while reading." : "";
    return new RespoolError("STORE_DAMAGED", `${failed}.${doubt}`, REPAIR_HINT, { cause });
  }
  // After any other failure, the number is left from an earlier one.
  const errno = code === SQLITE_IOERR || code === SQLITE_CANTOPEN ? fieldOf(cause, "systemErrno") : undefined;
  const system = errno && process.platform !== "win32" ? getSystemErrorMap().get(-errno) : undefined;
  const hint = /is full|ENOSPC/.test(`${failed}${system}`)
    ? "Make room on the home's disk, as with `respool sessions remove` and `respool gc`, then try again."
    : "Check that the home's disk has room and is writable, then try again.";
  return new RespoolError("STORE_FAILED", `${failed}${system ? ` (${system.join(": ")})` : ""}.`, hint, { cause });
}

function fieldOf(error: unknown, name: string): number | undefined {
  return error instanceof Error && name in error ? Number(Reflect.get(error, name)) : undefined;
}

function resultCode(error: unknown): number | undefined {
  const code = fieldOf(error, "errcode");
  return code && code & 0xff;
}
