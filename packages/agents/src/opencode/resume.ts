import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { messageOf, RespoolError, systemCode } from "@respool/model/errors";
import { copyOpenCodeRow, UNKNOWN_MODEL } from "@respool/transcripts";
import type { Place, Resumable } from "../integration.ts";
import { type Row, writeSessionFile } from "../session-files.ts";

const PATIENCE = 120_000;

type Exported = { info: Row; messages: { info: Row }[] };

/** OpenCode keeps its sessions in a database of its own, so it is asked to import a copy with new ids. */
export async function resumeSession(exported: string, place: Place): Promise<Resumable> {
  const { info, messages } = JSON.parse(exported) as Exported;
  const now = Date.now();
  // A session's id starts with the complement of its time, so that the newest sorts first.
  const order = BigInt.asUintN(48, ~(BigInt(now) * 4096n));
  const id = `ses_${order.toString(16).padStart(12, "0")}${randomBytes(7).toString("hex")}`;

  // `opencode run` goes on with the model of the last prompt.
  const prompt = messages.findLast((row) => row.info.role === "user")?.info;
  if (prompt && (prompt.model as Row | undefined)?.providerID === UNKNOWN_MODEL.providerID)
    prompt.model = (await usualModel(place)) ?? prompt.model;

  const rows = messages.map((row) => copyOpenCodeRow(row, id));
  // The rest, such as a parent, a pending revert or granted permissions, belongs to the original.
  const { slug, projectID, title, version } = info;
  const session = { id, slug, projectID, title, version, directory: place.dir, time: { created: now, updated: now } };
  const scratch = mkdtempSync(join(tmpdir(), "respool-"));
  try {
    const file = join(scratch, "session.json");
    writeSessionFile(file, JSON.stringify({ info: session, messages: rows }));
    const output = await run(["import", file], place);
    if (!output.includes(id)) throw refusal(output);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return { id, source: { rows: rows.map((row) => JSON.stringify(row)) }, command: ["opencode", "--session", id] };
}

/** The model in OpenCode's settings, or else the one last chosen in it. */
async function usualModel(place: Place): Promise<unknown> {
  const settings = await run(["debug", "config"], place);
  try {
    const [providerID, ...name] = (JSON.parse(settings) as { model?: string }).model?.split("/") ?? [];
    if (providerID) return { providerID, modelID: name.join("/") };
    const state = place.env.XDG_STATE_HOME || join(place.userHome, ".local/state");
    return JSON.parse(readFileSync(join(state, "opencode/model.json"), "utf8")).recent[0];
  } catch {
    // Its terminal interface then picks one.
    return undefined;
  }
}

async function run(args: string[], { dir, env }: Place): Promise<string> {
  try {
    const running = promisify(execFile)("opencode", args, { cwd: dir, env: { ...env, PWD: dir }, timeout: PATIENCE });
    running.child.stdin?.end();
    return (await running).stdout;
  } catch (cause) {
    if (systemCode(cause) !== "ENOENT") throw refusal(messageOf(cause), cause);
    const message = "Only OpenCode can add to its sessions, and `opencode` is not on PATH.";
    throw new RespoolError("AGENT_FAILED", message, "Install it, and run the command again.", { cause });
  }
}

function refusal(output: string, cause?: unknown): RespoolError {
  const message = `OpenCode did not take the session: ${stripVTControlCharacters(output).trim().slice(0, 1000)}`;
  return new RespoolError("AGENT_FAILED", message, "Check that `opencode` starts in this folder.", { cause });
}
