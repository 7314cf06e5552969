import { AGENTS, INTEGRATIONS, readReceipt, uninstall } from "@respool/agents";
import { Option } from "commander";
import { agentNamed, placeAt } from "../agent-place.ts";
import type { Definition } from "../command.ts";
import { line } from "../terminal/text.ts";

export const definition: Definition<[agent: string], { global?: boolean }> = {
  summary: "Stop recording an agent",
  description: "Takes out of an agent's settings exactly what `install` added. What was recorded stays.",
  arguments: { "<agent>": AGENTS.join(", ") },
  options: [new Option("-g, --global", "undo `install --global`")],
  examples: [["respool uninstall claude-code", "stop recording it in this folder"]],
  async run(cli, [name], { global = false }) {
    const agent = agentNamed("uninstall", name);
    const { title } = INTEGRATIONS[agent];
    const { files } = uninstall(agent, placeAt(cli.cwd, global));
    if (readReceipt(agent, placeAt(cli.cwd, !global))) {
      const [where, flag] = global ? ["for this folder", ""] : ["globally", " --global"];
      await cli.warn(`It is still installed ${where}. \`respool uninstall ${agent}${flag}\` takes that out.`);
    }
    const said =
      files.length > 0
        ? line`Uninstalled for ${title}, from ${files.join(" and ")}.`
        : line`Nothing was installed for ${title} ${global ? "globally" : "in this folder"}.`;
    return { reply: { agent, global, files }, lines: [said] };
  },
};
