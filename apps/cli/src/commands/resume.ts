import { spawn } from "node:child_process";
import { once } from "node:events";
import { AGENTS, type Agent, INTEGRATIONS, readReceipt, resume } from "@respool/agents";
import { RespoolError, type RewindBody, type RewindReply } from "@respool/client";
import { messageOf } from "@respool/model/errors";
import { shellLine } from "@respool/model/shell-line";
import { Option } from "commander";
import { placeAt } from "../agent-place.ts";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import type { Definition } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { confirmingRefusals, othersOf, pinForMoves } from "../moves/questions.ts";
import { line, type Text } from "../terminal/text.ts";
import { moveLines, moveWarnings, reverseHint } from "../views/move.ts";
import { opId } from "../views/words.ts";

interface Options {
  agent: Agent;
  before?: boolean;
  exact?: boolean;
  keepOthers?: boolean;
  print?: boolean;
}

export const definition: Definition<[ref?: string], Options> = {
  summary: "Go on from any point, in any agent",
  description:
    "Rewinds chat and files to a point, writes its conversation as a new session of that agent, and starts the " +
    "agent on it. The conversation may have begun in another agent, or on another machine.\n\n" +
    "Without a terminal it prints the command that starts the agent.",
  arguments: { "[ref]": "the point to go on from (default: where things stand)" },
  options: [
    new Option("--agent <agent>", "who goes on").choices(AGENTS).makeOptionMandatory(),
    new Option("--before", "go on from just before that op"),
    new Option("--exact", "rewind even if it takes back another session's work, or crosses a change of git branch"),
    new Option("--keep-others", "take back only the messages and lines of --author").conflicts("exact"),
    new Option("--print", "print the command, and do not run it"),
  ],
  examples: [
    ["respool resume --agent pi", "go on in Pi"],
    ["respool resume 4f2a91c0 --before --agent claude-code", "try that prompt again"],
  ],
  async run(cli, [to], { agent, before, print, ...flags }) {
    await pinForMoves(cli);
    const { session: id, dir } = await cli.withSession((session, options) => session.status(options));
    if (dir === null) {
      const hint =
        "`respool export` writes its conversation as a file, and `respool join` gives a shared session a folder.";
      throw new RespoolError("NO_CHECKOUT", `Session ${id} has no folder for an agent to work in.`, hint);
    }
    cli.pin(id);
    const wanted = { to: to ?? "HEAD", before, others: othersOf(flags) };
    const rewound = to !== undefined || before ? await rewind(cli, wanted) : undefined;
    const place = placeAt(dir);
    const resumed = await cli.withClient((client, options) =>
      resume({ client, session: cli.sessionOn(client), author: cli.author }, agent, place, options),
    );
    const { title } = INTEGRATIONS[agent];
    if (!readReceipt(agent, place) && !readReceipt(agent, { ...place, global: true }))
      await cli.warn(`What ${title} does next is recorded only after \`respool install ${agent}\`.`);

    const reply = { ...resumed, agent, dir, changed: rewound?.changed ?? [] };
    const moved = rewound
      ? moveLines(line`Rewound chat and files to ${opId(rewound.to)}`, rewound, {
          next: reverseHint("undo", cli.branch),
        })
      : [];
    await (cli.json || cli.err.print(moved));
    const command = `${dir === cli.cwd ? "" : `${shellLine(["cd", dir])} && `}${shellLine(resumed.command)}`;
    if (!print && cli.interactive && cli.out.isTerminal)
      return { reply, exitCode: await start(resumed.command, dir, command) };
    const lines: Text[] = [command];
    return { reply, lines };
  },
};

async function rewind(cli: Invocation, body: RewindBody): Promise<RewindReply> {
  const reply = await confirmingRefusals(cli, body, (sent) =>
    cli.withSession((session, options) => session.rewind(sent, options)),
  );
  await cli.warn(...moveWarnings(reply));
  return reply;
}

async function start([program = "", ...args]: string[], cwd: string, command: string): Promise<number> {
  const child = spawn(program, args, { cwd, stdio: "inherit" });
  await once(child, "spawn").catch((cause: unknown) => {
    const hint = `Its session is ready. Once it is on PATH, run \`${command}\`.`;
    throw new RespoolError("AGENT_FAILED", `Cannot start ${program}: ${messageOf(cause)}.`, hint, { cause });
  });
  forwardSignals(child);
  return exitCodeOf(child);
}
