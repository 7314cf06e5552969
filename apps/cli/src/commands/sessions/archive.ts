import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { dim, line } from "../../terminal/text.ts";
import { misuse } from "../../usage.ts";
import { removedLines } from "../../views/removal.ts";
import { sessionName } from "../../views/sessions.ts";
import { bytes, counted } from "../../views/words.ts";

interface Options {
  output: string;
  overwrite?: boolean;
  remove?: boolean;
  force?: boolean;
}

export const definition: Definition<[id: string], Options> = {
  summary: "Write a session to one file",
  description:
    "Writes a session's whole log, and every file version that it needs, to one file, and reads that back. The " +
    "file holds no token. The session stays, unless --remove is given.",
  arguments: { "<id>": "the session, by its id or the start of it" },
  options: [
    new Option("-o, --output <file>", "the archive to write, outside any recorded folder").makeOptionMandatory(),
    new Option("--overwrite", "replace that file if it exists"),
    new Option("--remove", "then remove the session from this home"),
    new Option("-f, --force", "with --remove: even if it is shared, is recording an agent, or has worktrees"),
  ],
  examples: [
    ["respool sessions archive 7be01d44 -o ~/login.respool", "keep a copy"],
    ["respool sessions archive 7be01d44 -o ~/login.respool --remove", "move it out of the store"],
  ],
  async run(cli, [id], { output, ...flags }) {
    if (flags.force && !flags.remove) throw misuse("sessions archive", "--force goes with --remove.");
    const body = { file: cli.path(output), ...flags };
    cli.pin(id);
    const reply = await cli.withSession((session, options) => session.archive(body, options));
    if (reply.absent > 0)
      await cli.warn(`It lacks ${counted(reply.absent, "version")} of files that are withheld or purged.`);
    const content = `${counted(reply.ops, "op")} and ${counted(reply.objects, "object")}, ${bytes(reply.bytes)}`;
    const lines = [
      line`Archived session ${sessionName(reply.session)} to ${reply.file}: ${content}.`,
      ...(reply.removed
        ? removedLines([reply.removed])
        : [dim("It is still in this home. --remove would move it out.")]),
    ];
    return { reply, lines };
  },
};
