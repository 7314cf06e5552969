import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { RespoolError } from "@respool/client";
import type { Extension } from "../extension.ts";
import type { Recording } from "../recording.ts";
import { say } from "../ui/say.ts";
import { type Command, wordsOf } from "./command.ts";
import { COMMANDS } from "./respool.ts";
import { rewind } from "./rewind.ts";

const STEPS = { undo: "Reverse the latest rewind, merge or compaction", redo: "Reverse the latest undo" };

/** Adds `/rewind` and `/respool`. */
export function registerCommands(extension: Extension): void {
  const summaries = Object.fromEntries(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]));
  extension.pi.registerCommand("rewind", {
    description: rewind.summary,
    // With nothing typed, Enter must open the picker and not take a suggestion.
    getArgumentCompletions: (start) => completions(STEPS, start),
    handler: extension.handler((recording, text, ctx) => run(recording, ctx, "/rewind", rewind, wordsOf(text))),
  });
  extension.pi.registerCommand("respool", {
    description: `Respool: ${Object.keys(COMMANDS).join(", ")}`,
    getArgumentCompletions: (start) => completions(summaries, start),
    handler: extension.handler((recording, text, ctx) => {
      const [name = "status", ...words] = wordsOf(text);
      const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
      if (command) return run(recording, ctx, `/respool ${name}`, command, words);
      const hint = `It has ${Object.keys(COMMANDS).join(", ")}.`;
      throw new RespoolError("BAD_REQUEST", `/respool has no command "${name}".`, hint);
    }),
  });
}

async function run(
  recording: Recording,
  ctx: ExtensionCommandContext,
  name: string,
  command: Command,
  words: string[],
): Promise<void> {
  const misuse = (why: string): RespoolError => new RespoolError("BAD_REQUEST", why, `Usage: ${name} ${command.usage}`);
  const said = await command.run({ recording, ctx, words, misuse });
  if (said) say(ctx, said);
}

/** A word that is whole gets no suggestion, which would swallow the Enter that sends it. */
function completions(
  choices: Record<string, string>,
  start: string,
): { value: string; label: string; description: string }[] | null {
  const found = Object.entries(choices).filter(([value]) => start !== "" && value.startsWith(start) && value !== start);
  return found.length > 0 ? found.map(([value, description]) => ({ value, label: value, description })) : null;
}
