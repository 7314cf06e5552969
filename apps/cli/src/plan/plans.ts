import { readFile } from "node:fs/promises";
import type { PlanReply, RebaseBody } from "@respool/client";
import { messageOf, RespoolError } from "@respool/model/errors";
import type { Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { rewrite } from "../moves/rewrite.ts";
import { textArgument } from "../text-argument.ts";

/** The plan that keeps every message after `from`. */
export async function draftPlan(cli: Invocation, from: string): Promise<PlanReply> {
  const reply = await cli.withSession((session, options) => session.plan({ from }, options));
  await cli.warn(...reply.warnings);
  return reply;
}

export async function printPlan(cli: Invocation, from: string): Promise<Outcome> {
  const reply = await draftPlan(cli, from);
  return { reply, lines: reply.plan.trimEnd().split("\n") };
}

export function sendPlan(cli: Invocation, body: Pick<RebaseBody, "plan" | "from" | "branch">): Promise<Outcome> {
  return rewrite(cli, "Rebased by the plan", (session, options) => session.rebase(body, options));
}

/** `-` is standard input. */
export async function sendPlanFile(cli: Invocation, file: string, from?: string): Promise<Outcome> {
  return sendPlan(cli, { plan: await (file === "-" ? textArgument(cli, file) : readPlan(cli.path(file))), from });
}

function readPlan(path: string): Promise<string> {
  return readFile(path, "utf8").catch((cause: unknown) => {
    const hint = "To write one, run `respool rebase --print-plan <ref> > <file>`.";
    throw new RespoolError("READ_FAILED", `Cannot read the plan: ${messageOf(cause)}.`, hint, { cause });
  });
}
