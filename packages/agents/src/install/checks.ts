import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Check, RecordingSummary } from "@respool/client";
import { messageOf } from "@respool/model/errors";
import type { Agent, Place } from "../integration.ts";
import { AGENTS, INTEGRATIONS } from "../integrations.ts";
import { isInPlace } from "./install.ts";
import { type Receipt, readReceipt } from "./receipts.ts";

/** An agent may go on writing its session for this many milliseconds after its last hook. */
const TRAILING = 60_000;

/**
 * Says of each agent that is installed for this folder, or one around it up to `top`, whether it is really firing.
 * `recordings` is null outside a checkout.
 */
export function agentChecks(here: Place, recordings: readonly RecordingSummary[] | null, top = here.dir): Check[] {
  return AGENTS.flatMap((agent) =>
    [false, true].flatMap((global) => {
      const name = global ? `${agent} (global)` : agent;
      const again = `Run \`respool install ${agent}${global ? " --global" : ""}\` again.`;
      try {
        const place = global ? { ...here, global } : installedAround(agent, { ...here, global }, top);
        const receipt = readReceipt(agent, place);
        if (!receipt) return [];
        const fault = faultOf(receipt);
        if (fault) return [{ name, status: "failed", detail: fault, hint: again }];
        return [{ name, ...firing(agent, place, receipt, recordings) }, ...(INTEGRATIONS[agent].checks?.(place) ?? [])];
      } catch (error) {
        return [{ name, status: "failed", detail: messageOf(error), hint: again }];
      }
    }),
  );
}

function installedAround(agent: Agent, place: Place, top: string): Place {
  const dir = dirname(place.dir);
  const isLast = place.dir === top || dir === place.dir;
  return isLast || readReceipt(agent, place) ? place : installedAround(agent, { ...place, dir }, top);
}

function faultOf({ needs, changes }: Receipt): string | undefined {
  const gone = needs.find((path) => !existsSync(path));
  if (gone) return `It was installed to use ${gone}, which is gone.`;
  const changed = changes.find(({ setting }) => !isInPlace(setting));
  return changed && `${changed.setting.file} no longer has all that was installed.`;
}

function firing(
  agent: Agent,
  place: Place,
  { time }: Receipt,
  recordings: readonly RecordingSummary[] | null,
): Omit<Check, "name"> {
  const { title, advice, lastRun } = INTEGRATIONS[agent];
  if (!recordings)
    return {
      status: "warning",
      detail: "Installed, but off: this folder is no checkout.",
      hint: "Run `respool init`.",
    };
  const { active: fired = 0, running = false } = recordings.find((recording) => recording.agent === agent) ?? {};
  const ran = lastRun(place) ?? 0;
  const at = (moment: number): string => new Date(moment).toISOString().replace(/\.\d+/, "");
  // In a turn, tools that only read and a slow model fire no hook.
  if (ran > time && (fired < time || (ran > fired + TRAILING && !running)))
    return {
      status: "failed",
      detail: `${title} wrote a session here at ${at(ran)}, and did not report it.`,
      hint: advice,
    };
  if (fired < time) return { status: "warning", detail: "Installed, and has not fired here yet.", hint: advice };
  return { status: "ok", detail: `Firing. It last reported at ${at(fired)}.` };
}
