import type { PurgeReply } from "@respool/client";
import { listed } from "@respool/model/errors";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { withPath } from "../path-argument.ts";
import { indented } from "../terminal/layout.ts";
import { bold, line, type Text } from "../terminal/text.ts";
import { misuse } from "../usage.ts";
import { bytes, counted, short } from "../views/words.ts";
import { YES } from "./sessions/confirm.ts";

export const definition: Definition<[path: string], { yes?: boolean; dryRun?: boolean }> = {
  summary: "Erase a file's content from this store",
  description:
    "Erases every version of a file from this store, in all the sessions of its folder. It cannot be undone, so it " +
    "asks first. Every point stays, and says what it lacks.\n\n" +
    "The file on disk is not touched, and is left alone from then on. Peers, archives and messages that quote it " +
    "keep what they have.",
  arguments: { "<path>": "a file, or a folder for all of its files; it may have been deleted since" },
  options: [YES(), new Option("--dry-run", "only show what would go")],
  examples: [
    ["respool purge .env", "show what would go, ask, and erase it"],
    ["respool purge dumps --yes", "all that was ever in a folder, from a script"],
  ],
  async run(cli, [given], { yes, dryRun }) {
    const purge = (dryRun: boolean): Promise<PurgeReply> =>
      withPath(cli, given, (path) => cli.withSession((session, options) => session.purge({ path, dryRun }, options)));
    if (!dryRun && !yes) {
      if (!cli.interactive) throw misuse("purge", `Erasing ${given} cannot be undone, so it needs --yes.`);
      await cli.pinCurrent();
      await cli.err.print(purgeLines(await purge(true)));
      await (await import("../terminal/prompts.ts")).requireYes(cli, "Erase it for good? This cannot be undone.");
    }
    const reply = await purge(dryRun ?? false);
    await cli.warn(...reply.warnings);
    return { reply, lines: purgeLines(reply) };
  },
};

function purgeLines({ path, dryRun, versions, sessions, copies, onDisk, shared, kept, ...reply }: PurgeReply): Text[] {
  const amount = `${counted(versions, "version")} (${bytes(reply.bytes)})`;
  const notes = [
    copies.length > 0 && `The same content was also at ${listed(copies, 10)}, and goes there too.`,
    ...onDisk.map((file) => `${file} stays on disk, and is neither captured nor rewound until you delete it.`),
    kept > 0 && `${counted(kept, "chunk")} stayed, because other files have the same bytes.`,
    shared.length > 0 && `Peers of session ${listed(shared.map(short))} keep what they have. Ask them to purge it too.`,
    shared.length > 0 && "A hub keeps it until the session is removed there.",
    "Messages that quote it, archives and backups are not changed. If it held a secret, replace that secret.",
  ];
  return [
    line`${dryRun ? "Would erase" : "Erased"} ${amount} of ${bold(path)} from ${counted(sessions.length, "session")}.`,
    ...indented(notes.filter((note) => note !== false)),
  ];
}
