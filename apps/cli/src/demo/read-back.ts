import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { NeutralMessage, SessionClient } from "@respool/client";
import { previewOf } from "@respool/model/preview";
import { clipped, indented, table } from "../terminal/layout.ts";
import { blue, cyan, dim, red, type Text } from "../terminal/text.ts";
import { ROLES } from "../views/op.ts";
import { counted, opId } from "../views/words.ts";

/** A checkout as it really is: the conversation from the daemon, and the files from the disk. */
export interface ReadBack {
  messages: NeutralMessage[];
  files: Record<string, string>;
}

export async function readBack(session: SessionClient, dir: string): Promise<ReadBack> {
  const { messages } = await session.context();
  const names = readdirSync(dir).sort();
  return { messages, files: Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "utf8")])) };
}

/** Chat and files in brief. `expected` names files to point out if they are gone. */
export function readBackLines({ messages, files }: ReadBack, expected: string[], width: number): Text[] {
  const chat = messages.map(({ op, role, author, content }) => {
    const failed = content.some((block) => block.type === "tool-result" && block.isError);
    const preview = previewOf(content);
    const speaker = role === "assistant" ? blue(author) : ROLES[role];
    return [opId(op), speaker, failed ? red(preview) : preview || dim("(no output)")];
  });
  const disk = [...new Set([...expected, ...Object.keys(files)])].sort().map((name) => [name, fileText(files[name])]);
  const lines = [
    cyan(`Chat, from the daemon: ${counted(messages.length, "message")}`),
    ...indented(table(chat)),
    cyan("Files, from the disk"),
    ...indented(table(disk)),
  ];
  return indented(lines, 3).map((text) => clipped(text, width));
}

function fileText(content: string | undefined): Text {
  if (!content) return red(content === undefined ? "gone" : "empty");
  const lines = content.trimEnd().split("\n");
  return [counted(lines.length, "line"), content.length <= 60 ? dim(`: ${lines.join("  ")}`) : ""];
}
