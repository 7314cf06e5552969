import type { Block } from "./message.ts";

const PREVIEW_LENGTH = 200;
/** The inputs that best say what a call was for, in the names that agents give them. */
const TELLING = ["command", "cmd", "file_path", "filePath", "path", "pattern", "query", "url", "description"];

/** The start of a message, on one line. Thinking shows only when there is nothing else. */
export function previewOf(content: readonly Block[]): string {
  const spoken = content.filter((block) => block.type !== "thinking");
  const text = (spoken.length > 0 ? spoken : content).map((block) => textOf(block).slice(0, 4 * PREVIEW_LENGTH));
  return text.join(" ").replace(/\s+/g, " ").trim().slice(0, PREVIEW_LENGTH).toWellFormed();
}

/** What a tool call is about, on one line: its command or path, say, or else its first input. */
export function subjectOf(input: unknown): string {
  const fields = typeof input === "object" && input !== null && !Array.isArray(input) ? Object.entries(input) : [];
  const named = TELLING.flatMap((name) => fields.filter(([field]) => field === name));
  const [, value = input] = named[0] ?? fields[0] ?? [];
  return previewOf([{ type: "text", text: typeof value === "string" ? value : (JSON.stringify(value) ?? "") }]);
}

/** As `previewOf`, with each tool call as its name and subject. */
export function gistOf(content: readonly Block[]): string {
  return previewOf(
    content.map((block) =>
      block.type === "tool-call" ? { type: "text", text: `${block.name} ${subjectOf(block.input)}` } : block,
    ),
  );
}

/** A block as plain text. */
export function textOf(block: Block): string {
  switch (block.type) {
    case "text":
    case "thinking":
      return block.text;
    case "image":
      return `[${block.mediaType}]`;
    case "tool-call":
      return `${block.name}(${inputText(block.input)})`;
    case "tool-result":
      return typeof block.content === "string" ? block.content : block.content.map(textOf).join("\n");
  }
}

function inputText(input: unknown): string {
  const values = typeof input === "object" && input !== null ? Object.values(input) : [];
  return values.length === 1 && typeof values[0] === "string" ? values[0] : (JSON.stringify(input) ?? "");
}
