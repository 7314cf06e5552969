import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf, RespoolError } from "@respool/model/errors";
import { plain, plainLines } from "./text.ts";

/** Tells the user, on standard error if Pi has no screen. */
export function say(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  try {
    if (ctx.hasUI) ctx.ui.notify(plainLines(text), level);
    else process.stderr.write(`${plainLines(text)}\n`);
  } catch {
    // Pi has closed this conversation meanwhile.
  }
}

export function sayFailure(ctx: ExtensionContext, error: unknown, outcome?: string): void {
  const words = error instanceof RespoolError ? [error.message, error.hint] : [`Respool failed: ${messageOf(error)}`];
  say(ctx, [...words, outcome].filter(Boolean).join("\n"), "error");
}

/** `undefined` if the user chooses none. */
export async function choose<Choice extends { label: string }>(
  ctx: ExtensionContext,
  title: string,
  choices: readonly Choice[],
): Promise<Choice | undefined> {
  const labels = choices.map(({ label }) => plain(label));
  const chosen = await ctx.ui.select(plainLines(title), labels);
  return chosen === undefined ? undefined : choices[labels.indexOf(chosen)];
}
