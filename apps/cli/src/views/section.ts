import { indented } from "../terminal/layout.ts";
import { bold, dim, type Text } from "../terminal/text.ts";

/** Rows under a heading, after a blank line. With no rows it is nothing. */
export function section(heading: string, rows: Text[], note?: string): Text[] {
  return rows.length === 0 ? [] : ["", [bold(heading), note ? dim(` (${note})`) : "", ":"], ...indented(rows)];
}
