import type { ChangedPath, ConflictedPath, OpSummary, SkippedPath } from "@respool/client";
import { LIST_LENGTH } from "./bounds.ts";

type MessageCounts = NonNullable<OpSummary["messages"]>;

export function short(id: string): string {
  return id.slice(0, 8);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A heading and its first items, or nothing if there are none. */
export function section<T>(heading: string, items: readonly T[], describe: (item: T) => string): string[] {
  if (items.length === 0) return [];
  const rest = items.length > LIST_LENGTH ? [`  and ${items.length - LIST_LENGTH} more`] : [];
  return [`${heading}:`, ...items.slice(0, LIST_LENGTH).map((item) => `  ${describe(item)}`), ...rest];
}

export function changeText({ status, path }: ChangedPath): string {
  return `${status} ${path}`;
}

export function messagesText({ added, removed }: MessageCounts): string {
  return `${counted(added, "message")} added, ${removed} taken out`;
}

/** The lists that many replies share. */
export interface Lists {
  changed?: ChangedPath[];
  conflicts?: ConflictedPath[];
  skipped?: SkippedPath[];
  warnings?: string[];
}

export function listLines(
  { changed = [], conflicts = [], skipped = [], warnings = [] }: Lists,
  files = "Files",
): string[] {
  return [
    ...section(files, changed, changeText),
    ...section("Conflicts", conflicts, conflictText),
    ...section("Skipped, and left as they are", skipped, ({ path, reason }) => `${path}: ${reason}`),
    ...section("Warnings", warnings, (warning) => warning),
  ];
}

function conflictText({ path, sides, authors, deletedBy }: ConflictedPath): string {
  const each = Array.from({ length: sides }, (_, index) => {
    const author = authors?.[index];
    return `side ${index + 1}${author ? ` by ${author}` : ""}${deletedBy === index + 1 ? " deletes it" : ""}`;
  });
  return `${path} (${each.join(", ")})`;
}

/** An op on one line, which starts with a ref for it. */
export function opLine(op: OpSummary): string {
  const { files, messages } = op;
  const isMessage = op.kind === "message.appended";
  const more = files && files.count > files.first.length ? ` and ${files.count - files.first.length} more` : "";
  return [
    short(op.id),
    isMessage ? op.role : op.kind,
    op.author && `by ${op.author}`,
    op.problem && `(invalid: ${op.problem})`,
    op.label && JSON.stringify(op.label),
    op.task && `task ${op.task.name}`,
    op.source && `from ${op.source}`,
    op.to && `to ${short(op.to)}`,
    op.inverts && `of ${short(op.inverts)}`,
    op.only && `(${op.only} only)`,
    op.isError && "(failed)",
    !isMessage && messages && messages.added + messages.removed > 0 && `(${messagesText(messages)})`,
    files?.count && `[${files.first.map(changeText).join(", ")}${more}]`,
    op.flags?.length && `(${op.flags.join("; ")})`,
    op.preview && JSON.stringify(op.preview),
  ]
    .filter(Boolean)
    .join(" ");
}
