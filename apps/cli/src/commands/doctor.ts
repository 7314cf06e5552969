import { agentChecks } from "@respool/agents";
import type { Check, DoctorReply } from "@respool/client";
import { toRespoolError } from "@respool/model/errors";
import { checkoutAround, placeAt } from "../agent-place.ts";
import type { Definition } from "../command.ts";
import { localChecks } from "../local-checks.ts";
import { table } from "../terminal/layout.ts";
import { bold, green, red, type Text, yellow } from "../terminal/text.ts";
import { hintLine } from "../views/notices.ts";

const MARKS: Record<Check["status"], Text> = {
  ok: green("ok"),
  warning: yellow("warning"),
  failed: bold(red("failed")),
};

export const definition: Definition = {
  summary: "Diagnose the daemon, the home, the watcher and the agents",
  description:
    "Checks that Respool can work here, and says how to mend what cannot. If the daemon will not start, it says " +
    "why. It says of each agent that is installed here whether it is really firing. It exits 1 if a check fails.",
  examples: [["respool doctor", "the first step when something is wrong"]],
  async run(cli) {
    const reply = await cli
      .withClient(async (client, options): Promise<DoctorReply> => {
        const own = await client.doctor(options);
        const top = await checkoutAround(cli);
        const heard = top ? await client.recordings({ cwd: top, limit: 1000 }, options) : undefined;
        const agents = agentChecks(placeAt(cli.cwd), heard?.recordings ?? null, top);
        return { ok: own.ok && agents.every(({ status }) => status !== "failed"), checks: [...own.checks, ...agents] };
      })
      .catch((thrown: unknown): DoctorReply => {
        const error = toRespoolError(thrown);
        if (error.code === "CANCELLED") throw error;
        return { ok: false, checks: localChecks(error) };
      });
    const rows = reply.checks.flatMap(({ name, status, detail, hint }) => [
      [MARKS[status], name, detail],
      ...(hint ? [["", "", hintLine(hint)]] : []),
    ]);
    return { reply, lines: table(rows), exitCode: reply.ok ? 0 : 1 };
  },
};
