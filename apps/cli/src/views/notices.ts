import type { Failure } from "@respool/client";
import { bold, cyan, dim, line, red, type Text, yellow } from "../terminal/text.ts";
import { outputLines } from "./command-output.ts";

export function failureLines({ code, message, hint }: Failure): Text[] {
  if (code === "CANCELLED") return [message];
  // These go on with what a command printed. In any other, a line break came from a name.
  const [first = "", ...rest] = code === "GUARD_FAILED" || code === "BISECT_FAILED" ? outputLines(message) : [message];
  const error = line`${bold(red("error:"))} ${first}${code === "USAGE" ? "" : dim(` [${code}]`)}`;
  return hint ? [error, ...rest, hintLine(hint)] : [error, ...rest];
}

export function warningLine(warning: Text): Text {
  return line`${bold(yellow("warning:"))} ${warning}`;
}

export function hintLine(hint: Text): Text {
  return line`${cyan("hint:")} ${hint}`;
}
