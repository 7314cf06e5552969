import type { RestoreReply } from "@respool/client";
import type { Definition } from "../../command.ts";
import { dim, green, line, type Text } from "../../terminal/text.ts";
import { skippedWarnings } from "../../views/paths.ts";
import { sessionName } from "../../views/sessions.ts";
import { counted, opId, short } from "../../views/words.ts";

export const definition: Definition<[file: string, dir?: string]> = {
  summary: "Bring in an archived session",
  description:
    "Restores a session from its archive, with the same ids, branches, labels and files. If this home has the " +
    "session, it only adds what is missing. A new or empty folder gets the session's files; any other keeps its own, " +
    "and how they differ is recorded.",
  arguments: {
    "<file>": "what `sessions archive` wrote",
    "[dir]": "a folder to go on in (default: none)",
  },
  examples: [
    ["respool sessions restore ~/login.respool", "to read it, with --session"],
    ["respool sessions restore ~/login.respool login", "to go on with it, in a new folder"],
  ],
  async run(cli, [file, dir]) {
    const body = { file: cli.path(file), dir: dir === undefined ? undefined : cli.path(dir), author: cli.author };
    const reply = await cli.withClient((client, options) => client.restore(body, options));
    await cli.warn(...skippedWarnings(reply.skipped ?? []), ...(reply.warnings ?? []));
    return { reply, lines: restoredLines(reply) };
  },
};

function* restoredLines({
  session,
  name,
  branch,
  head,
  created,
  added,
  dir,
  others,
  differing,
}: RestoreReply): Generator<Text> {
  const [which, ops] = [sessionName(session, name), counted(added, "op")];
  if (created) yield line`Restored session ${which}, with ${ops}.`;
  else
    yield line`Session ${which} was here already; ${added === 0 ? "nothing was" : `it gained ${ops} that were`} missing.`;
  if (added > 0) for (const other of others) yield `${other} is a checkout of it, so its files follow.`;
  if (dir === null && others.length === 0)
    yield dim(`Read it with \`respool --session ${short(session)} log\`. To go on with it, name a folder.`);
  if (dir !== null) yield line`${dir} is on ${green(branch)} at ${opId(head)}.`;
  if (differing > 0)
    yield `The folder's files were left as they are, and differ in ${counted(differing, "path")}. \`respool rewind --before ${short(head)}\` there brings the archived ones.`;
}
