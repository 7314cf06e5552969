import { resolve } from "node:path";
import type { Hook } from "../hook/hook.ts";
import { happeningOf, outputOf, speakerOf, textIn } from "../hook/named-events.ts";
import type { Moment } from "../reporter.ts";
import { headerOf, inheritedRows, tailOf } from "./rollouts.ts";

/** Codex gives the hooks of these events no more than so many seconds. */
export const HURRIED = { events: ["Interrupt", "SessionEnd"], timeout: 3 };
const HURRIED_WAIT = 2000;

/** Any other tool may write. Codex's matchers cannot say "all but", so the hook passes over these itself. */
const READ_ONLY_TOOLS = [
  "view_image",
  "update_plan",
  "tool_search",
  "request_user_input",
  "list_agent_models",
  "list_mcp_resources",
  "list_mcp_resource_templates",
  "read_mcp_resource",
];

/** These run other tools, or wait for a command that an earlier call began. */
const OUTER_TOOLS: unknown[] = ["exec", "wait", "write_stdin"];

export const codexHook: Hook = {
  momentsOf(input) {
    const happening = happeningOf(input, READ_ONLY_TOOLS);
    if (!happening) return [];
    const speaker = speakerOf(input);
    const transcript = textIn(input, "agent_transcript_path") ?? speaker.transcript;
    const moment: Omit<Moment, "agent"> = { ...speaker, ...happening, transcript };
    if (HURRIED.events.includes(String(input.hook_event_name))) moment.maxWait = HURRIED_WAIT;
    if (!transcript) return [moment];
    if (moment.call) moment.call = callInRollout(moment.call, transcript);
    if (moment.event !== "start") return [moment];
    if (input.source === "fork") return forkMoments(moment, transcript);
    // A new rollout has Codex's instructions already. Read now, they would count as said before recording began.
    return [input.source === "resume" ? moment : { ...moment, transcript: undefined }];
  },
  output: outputOf,
};

/** A hook may name a tool that a script ran, or a command whose call was answered long ago. The model's own call is then another. */
function callInRollout(call: NonNullable<Moment["call"]>, transcript: string): Moment["call"] {
  const open = new Map<unknown, unknown>();
  for (const { type, call_id: id, name } of tailOf(transcript)) {
    if (String(type).endsWith("_call")) open.set(id, name);
    if (String(type).endsWith("_call_output")) open.delete(id);
  }
  const outer = open.has(call.id) ? undefined : [...open].findLast(([, name]) => OUTER_TOOLS.includes(name));
  return outer ? { id: String(outer[0]), name: String(outer[1]) } : call;
}

/** A fork's rollout either starts with a copy of what came before, or only points to it, and then that is sent first. */
function forkMoments(start: Omit<Moment, "agent">, transcript: string): Omit<Moment, "agent">[] {
  const header = headerOf(transcript);
  const fork = { ...start, forkOf: textIn(header, "forked_from_id") };
  // A rollout is at sessions/<year>/<month>/<day>/ in Codex's home.
  const rows = inheritedRows(header, resolve(transcript, "../../../../.."));
  if (!header.history_base) return [fork];
  return rows ? [{ ...fork, transcript: undefined, rows }, start] : [start];
}
