import { type ParseArgsConfig, parseArgs } from "node:util";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { RespoolError, type SessionClient } from "@respool/client";
import { messageOf } from "@respool/model/errors";
import type { Recording } from "../recording.ts";

/** One use of a command. */
export interface Use {
  recording: Recording;
  ctx: ExtensionCommandContext;
  words: string[];
  /** The error for arguments that make no sense. */
  misuse(why: string): RespoolError;
}

export interface Command {
  /** Its arguments. */
  usage: string;
  summary: string;
  /** Gives what to tell the user. */
  run(use: Use): Promise<string | undefined>;
}

type Options = NonNullable<ParseArgsConfig["options"]>;
type Values<Given extends Options> = {
  [Name in keyof Given]?: Given[Name]["type"] extends "string" ? string : boolean;
};

/** Splits at spaces. Quotes around a word keep its spaces. */
export function wordsOf(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}

/** The options, and at most `most` other words. */
export function parse<const Given extends Options>(
  { words, misuse }: Use,
  options: Given,
  most: number,
): { values: Values<Given>; positionals: string[] } {
  let parsed: { values: object; positionals: string[] };
  try {
    parsed = parseArgs({ args: words, options, allowPositionals: true });
  } catch (error) {
    throw misuse(`${messageOf(error).split(". ")[0]}.`);
  }
  if (parsed.positionals.length > most) throw misuse(`"${parsed.positionals[most]}" is one word too many.`);
  return parsed;
}

export function partOf({ misuse }: Use, only: string | undefined): "files" | "chat" | undefined {
  if (only === undefined || only === "files" || only === "chat") return only;
  throw misuse(`--only takes files or chat, and not "${only}".`);
}

export async function sessionOf({ recording }: Use): Promise<SessionClient> {
  const session = await recording.reach();
  if (session) return session;
  throw new RespoolError("NO_CHECKOUT", "Respool is off: this folder is no checkout.", "`/respool init` turns it on.");
}

/** The session, for a command that changes its chat or its files. */
export function sessionAtRest(use: Use): Promise<SessionClient> {
  if (use.ctx.isIdle()) return sessionOf(use);
  throw new RespoolError("BAD_REQUEST", "Pi is still working.", "Wait for it, or stop it with Esc, and try again.");
}
