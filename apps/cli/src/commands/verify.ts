import type { VerifyBody, VerifyReply } from "@respool/client";
import { toRespoolError } from "@respool/model/errors";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { salvageStore } from "../salvage.ts";
import { verifyLines } from "../views/damage.ts";

export const definition: Definition<[], VerifyBody> = {
  summary: "Check every hash and cache in the home, and repair damage",
  description:
    "Checks every op, object and cache of every session in the home, and names the paths and points that each " +
    "problem affects. It exits 1 while there is a problem. `--repair` takes what is damaged from another copy in the " +
    "store, from the log, from the files in a checkout or from a peer, and then checks again. It deletes nothing: " +
    "what it takes out goes into the folder `damaged` in the home.",
  options: [
    new Option("--rebuild", "first discard all derived data, and derive it again from the log"),
    new Option("--repair", "mend what is damaged, and say where each thing came from"),
  ],
  examples: [
    ["respool verify", "check the store"],
    ["respool verify --repair", "mend it"],
    ["respool verify --rebuild", "derive every index and cache again, damaged or not"],
  ],
  async run(cli, _, { rebuild, repair }) {
    let reply = await ask(cli, { rebuild, repair });
    if (repair && reply.problems.some(({ kind }) => kind === "database")) {
      const message = await cli.cancellable(salvageStore());
      cli.reconnect();
      reply = await ask(cli, { rebuild, repair }).catch(async (error: unknown) => {
        // The next repair finds a sound file, and cannot tell what this one lost.
        await cli.warn(message);
        throw error;
      });
      reply.repaired = [{ source: "store", message }, ...(reply.repaired ?? [])];
    }
    return { reply, lines: verifyLines(reply, { rebuild, repair }), exitCode: reply.ok ? 0 : 1 };
  },
};

/** A store so damaged that no daemon can serve it is a problem like any other. */
function ask(cli: Invocation, body: VerifyBody): Promise<VerifyReply> {
  return cli
    .withClient((client, options) => client.verify(body, options))
    .catch((thrown: unknown): VerifyReply => {
      const { code, message, hint } = toRespoolError(thrown);
      if (code !== "STORE_DAMAGED") throw thrown;
      const problems: VerifyReply["problems"] = [{ kind: "database", message, hint }];
      return { ok: false, sessions: 0, ops: 0, objects: 0, absent: 0, problems, unlisted: 0 };
    });
}
