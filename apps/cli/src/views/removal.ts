import type { PruneReply, RemovedSession } from "@respool/client";
import { indented, table } from "../terminal/layout.ts";
import { dim, line, type Text } from "../terminal/text.ts";
import { warningLine } from "./notices.ts";
import { section } from "./section.ts";
import { sessionName, sessionRows } from "./sessions.ts";

export function removalPreview(sessions: readonly RemovedSession[]): Text[] {
  return [
    "Would remove:",
    ...indented(sessionRows(sessions)),
    ...sessions.flatMap(({ id, uses }) => uses.map((use) => warningLine(line`${sessionName(id)} ${use}.`))),
    ...sessions.flatMap(({ forgotten, unguarded }) => [
      ...forgotten.map((dir) => `${dir} would no longer be recorded.`),
      ...unguarded.map((dir) => warningLine(`${dir} would lose its guards and protections.`)),
    ]),
  ];
}

export function removedLines(sessions: readonly RemovedSession[]): Text[] {
  const lines = sessions.flatMap(({ id, name, forgotten, unguarded }) => [
    line`Removed session ${sessionName(id, name)}.`,
    ...forgotten.map((dir) => `${dir} is no longer recorded. Its files are as they were.`),
    ...unguarded.map((dir) =>
      warningLine(`${dir} has lost its guards and protections. Set them again if you record it again.`),
    ),
  ]);
  return lines.length === 0 ? [] : [...lines, dim("`respool gc` gives the space back.")];
}

export function prunedLines({ removed, spared }: PruneReply, isDryRun: boolean): Text[] {
  const taken = isDryRun ? removalPreview(removed) : removedLines(removed);
  return [
    ...(removed.length === 0 ? ["No session is to be removed."] : taken),
    ...section("Spared", table(spared.map(({ id, reason }) => [sessionName(id), reason]))),
  ];
}
