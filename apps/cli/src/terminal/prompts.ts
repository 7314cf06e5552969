import { confirm, isCancel, select } from "@clack/prompts";
import { cancelled, type Invocation } from "../invocation.ts";
import { clipped } from "./layout.ts";
import { render, type Text } from "./text.ts";

/** Columns that the prompt's own marks take. */
const MARGIN = 6;

/** Asks a question whose safe answer is no. Anything but yes cancels the command. */
export async function requireYes(cli: Invocation, question: Text, initialValue = false): Promise<void> {
  const message = render(question, cli.err.color);
  if ((await confirm({ message, initialValue, output: cli.err.stream })) !== true) throw cancelled();
}

export async function choose(cli: Invocation, question: Text, choices: [id: string, label: Text][]): Promise<string> {
  const { color, width, stream } = cli.err;
  const options = choices.map(([value, label]) => ({ value, label: render(clipped(label, width - MARGIN), color) }));
  const answer = await select({ message: render(question, color), options, output: stream });
  if (isCancel(answer)) throw cancelled();
  return answer;
}
