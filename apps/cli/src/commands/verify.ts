import { Option } from "commander";
import type { Definition } from "../command.ts";
import { bold, green, line, red } from "../terminal/text.ts";
import { hintLine } from "../views/notices.ts";
import { counted } from "../views/words.ts";

export const definition: Definition<[], { rebuild?: boolean }> = {
  summary: "Check every hash and cache in the home",
  description: "Checks every op, object and cache of every session in the home. It exits 1 if it finds a problem.",
  options: [new Option("--rebuild", "first discard all derived data, and derive it again from the log")],
  examples: [
    ["respool verify", "check the store"],
    ["respool verify --rebuild", "mend a damaged cache or index"],
  ],
  async run(cli, _, { rebuild }) {
    const reply = await cli.withClient((client, options) => client.verify({ rebuild }, options));
    const { ok, sessions, ops, objects, problems } = reply;
    const checked = `${counted(sessions, "session")}, ${counted(ops, "op")} and ${counted(objects, "object")}`;
    const verdict = ok ? green("no problems") : red(counted(problems.length, "problem"));
    const lines = [
      ...problems.flatMap(({ message, hint }) => [line`${bold(red("problem:"))} ${message}`, hintLine(hint)]),
      line`${rebuild ? "Rebuilt and checked" : "Checked"} ${checked}: ${verdict}.`,
    ];
    return { reply, lines, exitCode: ok ? 0 : 1 };
  },
};
