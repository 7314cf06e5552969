import { readSync, writeSync } from "node:fs";
import { resolve } from "node:path";
import type * as sdk from "@respool/client";
import { connectBriefly } from "@respool/client/brief";
import { messageOf } from "@respool/model/errors";
import { claudeCodeHook } from "../claude-code/hook.ts";
import { codexHook } from "../codex/hook.ts";
import { geminiHook } from "../gemini/hook.ts";
import { Reporter } from "../reporter.ts";
import type { Hook, HookInput } from "./hook.ts";

const HOOKS = { "claude-code": claudeCodeHook, codex: codexHook, gemini: geminiHook } satisfies Record<string, Hook>;

/** `hook.cjs <agent> <home>`: reports the event on standard input. `RESPOOL_HOME` overrides the home. */
async function main([name = "", installedHome = ""]: string[]): Promise<void> {
  if (!Object.hasOwn(HOOKS, name)) throw new Error(`"${name}" is no agent with command hooks.`);
  const agent = name as keyof typeof HOOKS;
  const home = resolve(process.env.RESPOOL_HOME || installedHome);
  const reporter = new Reporter({ home, connect: async () => (await connectBriefly(home)) ?? startDaemon(home) });
  const input = readEvent();
  const said: { notice?: string; warning?: string } = {};
  for (const moment of HOOKS[agent].momentsOf(input)) {
    const outcome = await reporter.report({ ...moment, agent });
    if (outcome.status === "failed") said.warning ??= outcome.warning;
    if (outcome.status === "recorded") said.notice ??= outcome.reply.notice ?? undefined;
  }
  const output = HOOKS[agent].output(input, said);
  if (output) writeSync(1, JSON.stringify(output));
}

/** Loads the built SDK beside this script, which so stays one small file. */
async function startDaemon(home: string): Promise<sdk.Client> {
  const { connect } = (await import(new URL("./client.js", import.meta.url).href)) as typeof sdk;
  return connect({ home });
}

/** Stops at the end of the event, since an agent may keep the input open. */
function readEvent(): HookInput {
  const [chunk, pieces] = [Buffer.allocUnsafe(256 * 1024), [] as Buffer[]];
  for (;;) {
    const piece = Buffer.from(chunk.subarray(0, readSync(0, chunk)));
    pieces.push(piece);
    if (piece.length > 0 && !piece.toString("latin1").trimEnd().endsWith("}")) continue;
    try {
      return JSON.parse(Buffer.concat(pieces).toString()) as HookInput;
    } catch (error) {
      if (piece.length === 0) throw error;
    }
  }
}

// Any other exit code could block the agent's tool.
main(process.argv.slice(2))
  .catch((error: unknown) =>
    writeSync(1, JSON.stringify({ systemMessage: `Respool's hook failed: ${messageOf(error)}` })),
  )
  .finally(() => process.exit(0));
