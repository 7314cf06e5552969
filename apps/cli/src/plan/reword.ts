import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { RespoolError } from "@respool/model/errors";
import type { Invocation } from "../invocation.ts";
import { isRefusal } from "../moves/questions.ts";
import { edit } from "../terminal/editor.ts";
import { short } from "../views/words.ts";

const BARE_REWORD = /^\s*r(?:eword)?\s+([^#\s]\S*)(?:\s+#.*|\s*)$/;

/** Opens the editor on the message of each `reword` line that has no text, and writes the answer into the plan. */
export async function askForWords(cli: Invocation, editor: string, planFile: string): Promise<void> {
  const lines = (await readFile(planFile, "utf8")).split(/\r?\n/);
  for (let at = 0; at < lines.length; at++) {
    const ref = BARE_REWORD.exec(lines[at] ?? "")?.[1];
    if (ref === undefined || hasTextBelow(lines, at)) continue;
    const message = await textAt(cli, ref);
    // The daemon reports a bad ref, with its line.
    if (!message) continue;

    // The file holds no instructions, since any line of a message may start with `#`.
    const file = join(dirname(planFile), `reword-${short(message.id)}.md`);
    // The new text stands for what is squashed into the message too.
    const squashed = await Promise.all(squashedInto(lines, at).map((other) => textAt(cli, other)));
    await writeFile(file, `${[message, ...squashed].flatMap((part) => part?.text || []).join("\n\n")}\n`);
    await edit(cli, editor, file);
    const words = (await readFile(file, "utf8")).trimEnd();
    if (words === "") {
      const hint = "To leave a message out, mark it `drop`. Nothing was changed.";
      throw new RespoolError("BAD_PLAN", `Line ${at + 1} of the plan: the new text is empty.`, hint);
    }
    lines.splice(at + 1, 0, ...words.split(/\r?\n/).map((text) => `> ${text}`));
    await writeFile(planFile, lines.join("\n"));
  }
}

function hasTextBelow(lines: readonly string[], at: number): boolean {
  return /^\s*>/.test(lines.slice(at + 1).find((text) => /^\s*[^#\s]/.test(text)) ?? "");
}

function squashedInto(lines: readonly string[], at: number): string[] {
  const below = lines.slice(at + 1);
  const end = below.findIndex((text) => /^\s*(p|pick|r|reword)\s/.test(text));
  return below.slice(0, end < 0 ? undefined : end).flatMap((text) => /^\s*s(?:quash)?\s+(\S+)/.exec(text)?.[1] ?? []);
}

async function textAt(cli: Invocation, ref: string): Promise<{ id: string; text: string } | undefined> {
  try {
    const { id, content } = await cli.withSession((session, options) => session.show(ref, options));
    return (
      content && { id, text: content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n") }
    );
  } catch (error) {
    if (isRefusal(error, ["UNKNOWN_REF", "AMBIGUOUS_REF"])) return undefined;
    throw error;
  }
}
