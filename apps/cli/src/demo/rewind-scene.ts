import type { Block, SessionClient } from "@respool/client";
import type { Invocation } from "../invocation.ts";
import { execute } from "../run/execute.ts";
import { recordCommand } from "../run/record-command.ts";
import { clipped, indented } from "../terminal/layout.ts";
import { cyan, green, line, red } from "../terminal/text.ts";
import { moveLines } from "../views/move.ts";
import { opId, short } from "../views/words.ts";
import { readBack, readBackLines } from "./read-back.ts";
import { MOST_WIDTH, optionsFor, type Scene, type Suggestion } from "./scene.ts";
import { scratchFolder } from "./scratch.ts";
import { applyEdit, DISCOUNT, SHOP, TEST, TIDY } from "./shop.ts";

const AGENT = "agent";

/** An agent does good work, then damage from a shell. One rewind takes back the damage and the talk of it. */
export const rewindScene: Scene = {
  title: "Rewind chat and files together",
  async play(outer, say) {
    const dir = scratchFolder(SHOP);
    const start = { dir, name: "demo", author: outer.author };
    const { session: id } = await outer.withClient((client, options) => client.init(start, options));
    const cli = outer.within(dir, id);
    const client = await cli.client();
    const session = cli.sessionOn(client);
    const width = Math.min(MOST_WIDTH, cli.out.width);

    await say(
      `1. A scripted agent works in ${dir}.`,
      "   It adds a discount. Then a shell command wipes the price list, and its backup.",
      "",
    );
    const mistake = await playSession(cli, session);
    const before = await readBack(session, dir);
    await say(...readBackLines(before, Object.keys(SHOP), width), "");

    const body = { to: short(mistake), before: true };
    const rewind = await cli.withSession((_, options) => session.rewind(body, options));
    await say(line`2. One request goes back to just before the second prompt, ${opId(mistake)}.`, "");
    const request = [cyan(`POST ${client.url}/v1/sessions/${id}/rewind`), cyan(JSON.stringify(body))];
    await say(...indented([...request, ...moveLines("Rewound", rewind)], 3), "");

    const after = await readBack(session, dir);
    const test = await execute(TEST, dir);
    await say("3. Chat and files are as they were then.", "", ...readBackLines(after, Object.keys(SHOP), width));
    const verdict = (test.exitCode === 0 ? green : red)(test.output.trim());
    await say(clipped(line`   ${cyan(`$ ${TEST.join(" ")}`)}`, width), line`     ${verdict}`);
    return { facts: { session: id, dir, before, rewind, after }, next: suggestions(outer, dir, id) };
  },
};

/** Plays two turns, and gives the prompt that began the bad one. */
async function playSession(cli: Invocation, session: SessionClient): Promise<string> {
  const prompt = async (content: string): Promise<string> => (await session.append({ role: "user", content })).op;
  const reply = (content: string | Block[]): Promise<unknown> =>
    session.append({ role: "assistant", content, author: AGENT });
  const run = (command: string[]): Promise<unknown> => recordCommand(cli, { command, author: AGENT });

  await prompt("Take 10% off orders of three or more items.");
  await reply([{ type: "tool-call", id: "call_edit", name: "edit", input: DISCOUNT }]);
  applyEdit(cli.cwd, DISCOUNT);
  const content: Block[] = [{ type: "tool-result", id: "call_edit", content: `Edited ${DISCOUNT.path}.` }];
  await session.append({ role: "tool", content, author: AGENT });
  await run(TEST);
  await reply("The discount is in, and the test passes.");

  const mistake = await prompt("Now remove the duplicate prices, and tidy up.");
  await run(TIDY);
  await run(TEST);
  await reply("prices.csv is empty, and I deleted its backup. I cannot restore it.");
  return mistake;
}

function suggestions(cli: Invocation, dir: string, session: string): Suggestion[] {
  // `undo` is per author.
  const author = cli.author === undefined ? [] : ["--author", cli.author];
  const here = optionsFor(cli, dir, session);
  return [
    { purpose: "read the whole story, with what was rewound", args: [...here, "log", "--all"] },
    { purpose: "take the rewind back: nothing was destroyed", args: [...here, ...author, "undo"] },
    { purpose: "on a terminal, pick any message and see what would change", args: [...here, "rewind"] },
  ];
}
