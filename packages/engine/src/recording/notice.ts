import { type History, messageIn, type OpId, previewOf, textOf } from "@respool/model";
import type { ChangedPath } from "../changed-paths.ts";
import type { News } from "./news.ts";

/** Characters for each list. Agents cut what a hook adds at about 10,000. */
const ROOM = 2200;
const ARRIVED_LENGTH = 1000;

const FATES: Record<ChangedPath["status"], string> = {
  deleted: "no longer exists",
  modified: "has other content now",
  added: "exists now",
};

/** News in words, for an agent's next prompt. Null if there is none. */
export function noticeOf(history: History, { takenBack, arrived, files, conflicts }: News): string | null {
  const said = (op: OpId, length?: number): string => {
    const { role = "user", content = [] } = messageIn(history.reading(op)) ?? {};
    const words = content.filter(({ type }) => type === "text");
    const text = length && words.length > 0 ? words.map(textOf).join("\n").slice(0, length) : previewOf(content);
    return `${role}: ${JSON.stringify(text.toWellFormed())}`;
  };
  const byFate = (a: ChangedPath, b: ChangedPath): number =>
    Number(b.status === "deleted") - Number(a.status === "deleted");
  const sections = [
    section(
      "These files are no longer as you left them. Read them again before you rely on them:",
      files.toSorted(byFate),
      ({ path, status }) => `${JSON.stringify(path)} ${FATES[status]}`,
    ),
    section("These files have conflicts, marked as git marks them:", conflicts, (path) => JSON.stringify(path)),
    section("These messages were taken back. What they asked for or did no longer holds:", takenBack, (op) => said(op)),
    section(
      "These messages were added, newest first:",
      arrived.toReversed(),
      (op) => `${history.point(op).author}, as ${said(op, ARRIVED_LENGTH)}`,
    ),
  ].flat();
  return sections.length === 0
    ? null
    : ["[Respool] The session has changed since your last step.", ...sections].join("\n\n");
}

function section<T>(heading: string, items: readonly T[], describe: (item: T) => string): string[] {
  const lines: string[] = [];
  let used = 0;
  for (const item of items) {
    if (used > ROOM) break;
    lines.push(`- ${describe(item)}`);
    used += lines.at(-1)?.length ?? 0;
  }
  if (lines.length < items.length)
    lines.push(`- and ${items.length - lines.length} more, which \`respool log --all\` shows`);
  return items.length === 0 ? [] : [[heading, ...lines].join("\n")];
}
