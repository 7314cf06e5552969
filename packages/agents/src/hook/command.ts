import { join } from "node:path";
import { shellLine } from "@respool/model/shell-line";
import type { Agent, Place } from "../integration.ts";

/** The command that an agent runs for each hook. It names everything in full, so it needs nothing on PATH. */
export function hookCommand(agent: Agent, { node, dist, home }: Place): string {
  return shellLine([node, join(dist, "hook.cjs"), agent, home]);
}
