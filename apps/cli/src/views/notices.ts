import type { Failure } from "@respool/client";
import { bold, cyan, dim, line, red, type Text, yellow } from "../terminal/text.ts";

export function failureLines({ code, message, hint }: Failure): Text[] {
  if (code === "CANCELLED") return [message];
  const error = line`${bold(red("error:"))} ${message}${code === "USAGE" ? "" : dim(` [${code}]`)}`;
  return hint ? [error, hintLine(hint)] : [error];
}

export function warningLine(warning: Text): Text {
  return line`${bold(yellow("warning:"))} ${warning}`;
}

export function hintLine(hint: Text): Text {
  return line`${cyan("hint:")} ${hint}`;
}
