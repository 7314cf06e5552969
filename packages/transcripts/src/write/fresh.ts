import { type Block, hashOf } from "@respool/model";
import { type BlockOf, only, wordsOf } from "../context/blocks.ts";
import type { ContextMessage } from "../context/context-message.ts";
import type { Json } from "../json.ts";

/** Most agents' files have no system role. Such a message is the user's, with this prefix, in a row with this field set. */
export const SYSTEM_PREFIX = "[system] ";
export const SYSTEM_MARK = "respoolSystem";

/** The file that is being written. */
export interface Target {
  /** Every new id derives from it, so one point always exports to the same bytes. */
  seed: string;
  cwd: string;
  name: string;
  time: number;
}

/** What new rows go on from. */
export interface Before {
  /** The file's first row, or a document's envelope. */
  header: Json;
  /** The newest native row that `isLink` accepts. */
  last?: Json;
}

/** Writes one agent's rows from neutral messages that have been paired and cleaned. */
export interface Writer {
  /** Whose signed thinking the agent sends back, whichever model wrote it. */
  provider?: string;
  /** The file is one document, with the header as its envelope. */
  isDocument?: boolean;
  header?: { accepts(row: Json): boolean; write(target: Target): Json };
  /** Makes a record part of a document that it did not come from, where its own ids would clash with the original's. */
  adopt?(row: Json, envelope: Json): Json;
  isLink?(row: Json): boolean;
  rows(messages: readonly ContextMessage[], target: Target, before: Before): Iterable<object>;
}

export function uuidOf(...seeds: (string | number)[]): string {
  return hashOf(seeds.join(" ")).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** A message as an agent with no system role takes it, and the fields that let an import tell. */
export function asUser({ role, content }: ContextMessage): { content: Block[]; mark: Json } {
  if (role !== "system") return { content, mark: {} };
  return { content: [{ type: "text", text: SYSTEM_PREFIX + wordsOf(content) }], mark: { [SYSTEM_MARK]: true } };
}

/** Each result by its call's id, which cleaning has made unique. */
export function resultsOf(messages: readonly ContextMessage[]): Map<string, BlockOf<"tool-result">> {
  return new Map(messages.flatMap(({ content }) => only(content, "tool-result")).map((result) => [result.id, result]));
}
