import { type Frame, RespoolError } from "@respool/model";
import { isAgent, READERS, type TranscriptFormat } from "../formats/index.ts";
import { isOnlyAnthropic } from "../formats/message-array.ts";
import { type Json, objectOf, parsed } from "../json.ts";
import { Rows, type Source } from "./rows.ts";
import { isBare } from "./splitter.ts";

export interface Detected {
  format: TranscriptFormat;
  /** The object around the list of messages, or an empty one. */
  envelope: Json;
  /** Set if the agent itself writes this file as one document. */
  frame?: Frame;
}

const FORMATS = Object.keys(READERS) as TranscriptFormat[];

/** Tells a transcript's format from its first telling row. A document is read to its end, where its envelope closes. */
export async function detect(source: Source, name: string, expected?: TranscriptFormat): Promise<Detected> {
  const rows = new Rows(source);
  let format: TranscriptFormat | undefined;
  let [count, isAnthropic] = [0, false];
  for await (const { value } of rows) {
    count++;
    format ??= FORMATS.find((candidate) => READERS[candidate].recognises(value));
    isAnthropic ||= isOnlyAnthropic(value);
    if (format && isAgent(format) && !rows.splitter.frame) break;
  }
  const { frame, damaged, isFollowed } = rows.splitter;
  if (!format) {
    const other = damaged.size > 0 ? "it is not JSON or JSON Lines of objects" : "it is empty";
    throw noTranscript(name, count > 0 ? "it is JSON, but holds no message of a known format" : other);
  }

  const whole = frame && !isBare(frame) ? (parsed(frame.head + frame.tail) ?? parsed(`${frame.head}]}`)) : undefined;
  const envelope = objectOf(whole);
  if (!isAgent(format)) {
    const byContent = isAnthropic || isOnlyAnthropic(envelope) ? "anthropic" : "openai";
    format = expected && !isAgent(expected) ? expected : byContent;
  }
  if (expected && expected !== format) {
    const message = `${name} is in the format ${format}, not ${expected}.`;
    throw new RespoolError("BAD_TRANSCRIPT", message, "Leave out `--format`. Nothing was imported.");
  }
  const isDocument = frame && parsed(frame.head + frame.tail) && whole && !isFollowed;
  return { format, envelope, frame: isDocument && (format === "gemini" || format === "opencode") ? frame : undefined };
}

export function noTranscript(name: string, reason: string): RespoolError {
  const hint = "Name a session file of Pi, Claude Code, Codex, Gemini CLI or OpenCode, or an array of API messages.";
  return new RespoolError("BAD_TRANSCRIPT", `${name} is no transcript: ${reason}.`, hint);
}
