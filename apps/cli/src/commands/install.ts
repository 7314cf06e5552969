import { AGENTS, INTEGRATIONS, install } from "@respool/agents";
import { Option } from "commander";
import { agentNamed, checkoutAround, placeAt } from "../agent-place.ts";
import type { Definition } from "../command.ts";
import { dim, line } from "../terminal/text.ts";
import { skippedWarnings } from "../views/paths.ts";

export const definition: Definition<[agent: string], { global?: boolean }> = {
  summary: "Record an agent from now on",
  description:
    "Adds Respool's hooks or plugin to an agent's settings for this folder, and makes the folder a checkout if it " +
    "is in none. Your other settings stay as they are, and running it again changes nothing.\n\n" +
    "With --global the agent is recorded in every checkout, and nowhere else.",
  arguments: { "<agent>": AGENTS.join(", ") },
  options: [new Option("-g, --global", "change your own settings, for every folder")],
  examples: [
    ["respool install claude-code", "record it in this folder"],
    ["respool install pi --global", "record it wherever `respool init` has been run"],
  ],
  async run(cli, [name], { global = false }) {
    const agent = agentNamed("install", name);
    const { title, advice } = INTEGRATIONS[agent];
    if (!global && !(await checkoutAround(cli))) {
      const body = { dir: cli.cwd, author: cli.author };
      await cli.warn(
        ...skippedWarnings((await cli.withClient((client, options) => client.init(body, options))).skipped),
      );
    }
    const { files, changed } = install(agent, placeAt(cli.cwd, global));
    const lines = [
      line`${changed ? "Installed" : "Already installed"} for ${title}, in ${files.join(" and ")}.`,
      advice,
      dim(
        `${global ? "It records in folders where `respool init` has been run. " : ""}\`respool doctor\` says whether it is firing.`,
      ),
    ];
    return { reply: { agent, global, files, changed, advice }, lines };
  },
};
