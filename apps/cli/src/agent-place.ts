import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { AGENTS, type Agent, type Place } from "@respool/agents";
import { defaultHome } from "@respool/client";
import type { Invocation } from "./invocation.ts";
import { misuse } from "./usage.ts";

export function agentNamed(command: string, name: string): Agent {
  const agent = AGENTS.find((known) => known === name);
  if (agent) return agent;
  throw misuse(command, `"${name}" is no agent. The agents are ${AGENTS.join(", ")}.`);
}

export function placeAt(dir: string, global = false): Place {
  return {
    dir: existsSync(dir) ? realpathSync(dir) : dir,
    global,
    userHome: homedir(),
    env: process.env,
    home: defaultHome(),
    node: process.execPath,
    dist: dirname(fileURLToPath(import.meta.url)),
  };
}

/** The checkout that holds the working directory, if one does. */
export async function checkoutAround(cli: Invocation): Promise<string | undefined> {
  const query = { cwd: cli.cwd, limit: 1 };
  const { sessions } = await cli.withClient((client, options) => client.sessions(query, options));
  const around = sessions[0]?.checkouts.map(({ dir }) => dir) ?? [];
  return around
    .filter((dir) => relative(dir, placeAt(cli.cwd).dir).split(sep)[0] !== "..")
    .sort()
    .at(-1);
}
