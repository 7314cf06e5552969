import type { SessionSummary } from "@respool/client";
import { table } from "../terminal/layout.ts";
import { bold, dim, green, joined, magenta, type Text } from "../terminal/text.ts";
import { ago } from "./time.ts";
import { bytes, counted, short } from "./words.ts";

/** A session by its short id, which `--session` takes, and its name. */
export function sessionName(id: string, name?: string | null): Text {
  return joined([magenta(short(id)), name && bold(name)], " ");
}

/** The cells of a session's row in a table. */
export function sessionCells({ id, name, messages, active, running }: SessionSummary): Text[] {
  const state = running.length > 0 ? green(`running: ${running.join(", ")}`) : dim(ago(active));
  return [sessionName(id, name), counted(messages, "message"), state];
}

/** Sessions in a table, with their sizes and folders. */
export function sessionRows(sessions: readonly SessionSummary[]): Text[] {
  return table(
    sessions.map((session) => [
      ...sessionCells(session),
      ...sizeCells(session),
      session.checkouts.map(({ dir }) => dir).join(", ") || dim("no checkout"),
    ]),
  );
}

function sizeCells({ size }: SessionSummary): Text[] {
  if (!size) return [dim("not measured"), ""];
  const about = size.stale ? "~" : "";
  return [about + bytes(size.total), dim(`${about}${bytes(size.own)} its own`)];
}
