import type { ResolveReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { askingWhichSession, isRefusal } from "../moves/questions.ts";
import { wholeNumber } from "../option-values.ts";
import { indented } from "../terminal/layout.ts";
import { dim, line } from "../terminal/text.ts";
import { changedLines } from "../views/paths.ts";
import { counted, opId } from "../views/words.ts";

export const definition: Definition<[path: string], { take?: number }> = {
  summary: "Settle a conflict",
  description:
    "Marks a conflict resolved, with the file as it now is or with one of its sides, and removes the sides that " +
    "landed beside it. Editing the markers away resolves it too. `respool status` numbers the sides.",
  arguments: { "<path>": "the file, from the working directory" },
  options: [
    new Option("--take <side>", "keep that side; in text, all that merged cleanly stays too").argParser(wholeNumber(1)),
  ],
  examples: [
    ["respool resolve src/cart.ts", "keep the file as you edited it"],
    ["respool resolve logo.png --take 2", "keep side 2, which may be a deletion"],
  ],
  async run(cli, [path], { take }) {
    const resolve = (path: string): Promise<ResolveReply> =>
      cli.withSession((session, options) => session.resolve({ path, take }, options));
    // From outside the checkout, as with --session, a path is taken as `status` lists it.
    const reply = await askingWhichSession(cli, () =>
      resolve(cli.path(path)).catch((error: unknown) =>
        isRefusal(error, ["BAD_PATH"]) ? resolve(path) : Promise.reject(error),
      ),
    );
    await cli.warn(...reply.warnings);
    const left = reply.conflicts.length;
    const lines = [
      line`Resolved ${path} ${take ? `with side ${take}` : "as it is"}, at ${opId(reply.op)}.`,
      ...indented(changedLines(reply.changed)),
      dim(left === 0 ? "No conflict is left." : `${counted(left, "conflict")} left: see \`respool status\`.`),
    ];
    return { reply, lines };
  },
};
