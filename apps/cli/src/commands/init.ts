import { Option } from "commander";
import type { Definition } from "../command.ts";
import { dim, line } from "../terminal/text.ts";
import { misuse } from "../usage.ts";
import { skippedWarnings } from "../views/paths.ts";
import { sessionName } from "../views/sessions.ts";

export const definition: Definition<[dir?: string], { name?: string }> = {
  summary: "Start a new session in a folder",
  description:
    "Starts a new session on the branch main, and captures the folder's files. Nothing is written in the folder. " +
    "A shared folder serves only its shared session, so there it gives that one.",
  arguments: { "[dir]": "the folder to record (default: the working directory)" },
  options: [new Option("--name <name>", "a name for the session")],
  examples: [
    ["respool init", "record this folder"],
    ['respool init ../shop --name "fix checkout"', "record another, under a name"],
  ],
  async run(cli, [dir = "."], { name }) {
    if (cli.branch !== undefined)
      throw misuse("init", "A session starts on the branch main, so `init` takes no --branch.");
    const body = { dir: cli.path(dir), name, author: cli.author };
    const reply = await cli.withClient((client, options) => client.init(body, options));
    await cli.warn(...skippedWarnings(reply.skipped), ...(reply.warnings ?? []));
    const folder = reply.dir ?? body.dir;
    if (reply.shared) {
      const lines = [
        line`${folder} is shared, so it goes on with session ${sessionName(reply.session)}. No new one was started.`,
        dim("Its peers get all that is recorded here. For private work, use another folder."),
      ];
      return { reply, lines };
    }
    const lines = [
      line`Started session ${sessionName(reply.session, name)} in ${folder}.`,
      dim("Record with `respool append`, `run` or `checkpoint`. Go back with `rewind`."),
    ];
    return { reply, lines };
  },
};
