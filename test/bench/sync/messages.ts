import { createHash } from "node:crypto";

/** Makes a message's op about 400 bytes long. */
const TEXT_LENGTH = 170;

/** An agent's nth message. Its tail is hex, so that it does not compress to nothing. */
export function messageText(author: string, number: number): string {
  const start = `${author} ${number} `;
  const tail = [1, 2, 3].map((part) => idOf(`${start}${part}`)).join("");
  return (start + tail).slice(0, TEXT_LENGTH);
}

export function messageTexts(author: string, count: number): string[] {
  return Array.from({ length: count }, (_, number) => messageText(author, number));
}

export interface MessageHeader {
  parents: string[];
  author: string | null;
  time: number | null;
}

/** The text of a message's op, as a daemon writes it. */
export function opText({ parents, author, time }: MessageHeader, text: string): string {
  const body = { role: "assistant", content: [{ type: "text", text }] };
  return JSON.stringify({ v: 1, kind: "message.appended", parents, branch: "main", author, time, body });
}

export function idOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
