import { chmodSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, RespoolError, systemCode } from "@respool/model/errors";

/** Null if there is no such file. */
export function readText(file: string): string | null {
  try {
    return readFileSync(file, "utf8");
  } catch (cause) {
    if (systemCode(cause) === "ENOENT") return null;
    throw new RespoolError("READ_FAILED", `Cannot read ${file}: ${messageOf(cause)}.`, "Check its permissions.", {
      cause,
    });
  }
}

/** Replaces a file at once, keeping its mode, and a symlink to it. Null deletes it. */
export function writeText(file: string, text: string | null, newMode = 0o644): void {
  let staged: string | undefined;
  try {
    if (text === null) {
      rmSync(file, { force: true });
      return;
    }
    const stats = statSync(file, { throwIfNoEntry: false });
    const target = stats ? realpathSync(file) : file;
    mkdirSync(dirname(target), { recursive: true });
    staged = `${target}.${process.pid}.tmp`;
    writeFileSync(staged, text, { mode: stats ? stats.mode & 0o777 : newMode, flush: true });
    // The umask has cut the mode.
    if (stats) chmodSync(staged, stats.mode & 0o777);
    renameSync(staged, target);
  } catch (cause) {
    if (staged && statSync(staged, { throwIfNoEntry: false })?.isFile()) rmSync(staged);
    throw new RespoolError("WRITE_FAILED", `Cannot write ${file}: ${messageOf(cause)}.`, "Check its permissions.", {
      cause,
    });
  }
}
