import { text as readText } from "node:stream/consumers";
import type { Definition } from "../command.ts";
import { dim, line } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { heldWarnings } from "../views/held.ts";
import { skippedWarnings } from "../views/paths.ts";
import { sessionName } from "../views/sessions.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[url: string, dir: string]> = {
  summary: "Attach a folder to a shared session, and follow it live",
  description:
    "Fetches the session that an invite names, writes its files into a folder, and follows it from then on, also " +
    "after a restart. If it is cut short, run it again to go on.\n\n" +
    "The folder may hold files already. Those that match are not transferred, and those that differ become " +
    "conflicts. Those that only this folder has are added to the session, and so sent to its peers, unless they " +
    "look like secrets.",
  arguments: {
    "<url>": "the invite that `respool share` printed, or - to read it from standard input",
    "<dir>": "the folder, which is created if need be",
  },
  examples: [
    ["respool join 'https://…/v1/invite?token=…' shop", "into a new folder"],
    ["respool join - . < invite.txt", "into a clone, keeping the token out of the shell's history"],
  ],
  async run(cli, [given, dir]) {
    const url = given === "-" ? await cli.cancellable(readText(process.stdin)) : given;
    const body = { url, dir: cli.path(dir), branch: cli.branch, author: cli.author };
    const reply = await cli.withClient((client, options) => client.join(body, options));
    await cli.warn(...skippedWarnings(reply.skipped), ...heldWarnings(reply.held));
    const manner = reply.readOnly
      ? "The invite is read-only: the folder follows the session, and your own changes stay here."
      : "The folder follows the session, and sends your changes. To work offline, run `respool sync --pause`.";
    const heading = line`Joined session ${sessionName(reply.session)} in ${reply.dir}, at ${opId(reply.head)}.`;
    return { reply, lines: [heading, dim(manner), ...conflictLines(reply.conflicts)] };
  },
};
