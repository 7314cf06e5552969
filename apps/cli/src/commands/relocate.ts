import type { Definition } from "../command.ts";
import { line } from "../terminal/text.ts";
import { counted } from "../views/words.ts";

export const definition: Definition<[from?: string]> = {
  summary: "Go on recording a folder that was moved or replaced",
  description:
    "Run it in the folder's new place, and its sessions go on there. A folder that was renamed is recognised. For a " +
    "copy, or after a move to another disk, give the old path. In a folder that took a recorded one's place, it " +
    "confirms that the sessions go on with these files. No file is changed.",
  arguments: { "[from]": "the path at which the folder was recorded" },
  examples: [
    ["respool relocate", "after `mv shop store`, in store"],
    ["respool relocate /mnt/old/shop", "in the top folder of a copy"],
  ],
  async run(cli, [from]) {
    const body = { dir: cli.cwd, from: from === undefined ? undefined : cli.path(from) };
    const reply = await cli.withClient((client, options) => client.relocate(body, options));
    await cli.warn(...reply.warnings);
    const origin = reply.from === reply.dir ? "" : `, which was ${reply.from}`;
    return {
      reply,
      lines: [line`Recording ${reply.dir}${origin}, with ${counted(reply.sessions.length, "session")}.`],
    };
  },
};
