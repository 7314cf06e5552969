import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, RespoolError } from "@respool/model/errors";

export type Row = Record<string, unknown>;

/** A log's text with each row changed. A row for which `change` gives nothing keeps its bytes. */
export function withRows(text: string, change: (row: Row) => Row | undefined): string {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines
    .map((line) => {
      const changed = change(JSON.parse(line) as Row);
      return `${changed ? JSON.stringify(changed) : line}\n`;
    })
    .join("");
}

/** Writes a session file that only the user can read, and never over another. */
export function writeSessionFile(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, text, { flag: "wx", mode: 0o600 });
  } catch (cause) {
    const hint = "Check that the agent's own folder is writable.";
    throw new RespoolError("WRITE_FAILED", `Cannot write ${file}: ${messageOf(cause)}.`, hint, { cause });
  }
}
