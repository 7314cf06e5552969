import { type Block, textOf } from "@respool/model";
import type { ContextMessage } from "./context-message.ts";

/** Each message as a section of Markdown, and all of them as one `text`. */
export function toMarkdown(messages: readonly ContextMessage[]): { messages: string[]; text: string } {
  const sections = messages.map(({ role, author, summary, content }) => {
    const heading = `## ${summary ? "summary" : role} (${author})`;
    return [heading, ...content.map(paragraphOf).filter(Boolean)].join("\n\n").toWellFormed();
  });
  return { messages: sections, text: sections.map((section) => `${section}\n`).join("\n") };
}

function paragraphOf(block: Block): string {
  switch (block.type) {
    case "thinking":
      return block.text.trim().replace(/^(?=.|\n)/gm, "> ");
    case "tool-call":
      return `Call to ${block.name}:\n\n${fenced(JSON.stringify(block.input, null, 2) ?? "", "json")}`;
    case "tool-result":
      return `${block.isError ? "Error" : "Result"}:\n\n${fenced(textOf(block), "")}`;
    default:
      return textOf(block);
  }
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string, language: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}
