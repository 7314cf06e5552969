import type { OpSummary, ShowReply } from "@respool/client";
import type { Change } from "@respool/model";
import { indented } from "../terminal/layout.ts";
import { bold, joined, line, red, type Text, yellow } from "../terminal/text.ts";
import { counted, opId } from "./words.ts";

/** A join in a line: its parents, and the files that several of them had changed. */
export function joinText({ parents, files }: OpSummary): Text {
  const paths = files?.first.map(({ path }) => path).join(", ") ?? "";
  const merged = files && `, merging ${files.count > files.first.length ? counted(files.count, "file") : paths}`;
  return line`of ${joined(parents.map(opId), " and ")}${merged ?? ""}`;
}

export function flagLines({ flags = [] }: OpSummary): Text[] {
  return flags.map((flag) => line`${bold(yellow("flag:"))} ${flag}`);
}

/** A join in full, with the outcome for each file that it merged. */
export function joinLines(join: ShowReply): Text[] {
  const { changes = [] } = join.body as { changes?: Change[] };
  const outcomes = changes.map(({ path, after }) =>
    after && "conflict" in after && after.conflict ? line`${path} ${red("(left in conflict)")}` : path,
  );
  return [
    `The automatic join of ${counted(join.parents.length, "concurrent head")}.`,
    ...(outcomes.length > 0 ? ["It merged:", ...indented(outcomes)] : ["No file needed merging."]),
    ...flagLines(join),
  ];
}
