import { within } from "@respool/agents/within";
import type { StatusReply } from "@respool/client";
import { MOVE_PATIENCE } from "../moves.ts";
import { firstOf, moveText } from "../ui/move-text.ts";
import { counted, plain, short } from "../ui/text.ts";
import { type Command, parse, partOf, sessionAtRest, sessionOf } from "./command.ts";
import { rewind } from "./rewind.ts";

const UNDO = "`/rewind undo` reverses this.";

/** The subcommands of `/respool`. */
export const COMMANDS: Record<string, Command> = {
  status: {
    usage: "",
    summary: "Show where the session stands",
    async run(use) {
      parse(use, {}, 0);
      return statusText(await (await sessionOf(use)).status(), use.recording.restoresFiles);
    },
  },
  checkpoint: {
    usage: "[label]",
    summary: "Mark this point, to rewind to it by name",
    async run(use) {
      const label = parse(use, {}, Number.POSITIVE_INFINITY).positionals.join(" ") || undefined;
      const { op, skipped } = await (await sessionOf(use)).checkpoint({ label });
      const left = firstOf(skipped.map(({ path, reason }) => plain(`Left alone: ${path} (${reason})`)));
      return [`Checkpoint ${short(op)}${label ? `, "${label}"` : ""}.`, ...left].join("\n");
    },
  },
  rewind,
  tree: {
    usage: "[on|off]",
    summary: "Choose whether /tree and fork restore the files",
    async run(use) {
      const { recording, misuse } = use;
      const [state] = parse(use, {}, 1).positionals;
      if (state !== undefined && state !== "on" && state !== "off") throw misuse(`"${state}" is neither on nor off.`);
      if (state) recording.restoresFiles = state === "on";
      recording.onReport();
      return `/tree and fork ${recording.restoresFiles ? "restore the files" : "leave the files alone"}.`;
    },
  },
  init: {
    usage: "",
    summary: "Start recording this folder",
    async run(use) {
      parse(use, {}, 0);
      const { recording } = use;
      const wasOn = recording.status === "recorded";
      if (!wasOn && (await recording.report("start", { init: true })).status === "failed")
        return "If the folder is large, its first capture goes on. `/respool status` tells when Respool is recording.";
      const { id } = await sessionOf(use);
      return `Respool ${wasOn ? "already records" : "now records"} ${recording.place?.dir}, in session ${id}.`;
    },
  },
  compact: {
    usage: "<A..B> [--summary <text>]",
    summary: "Replace a range of messages with a summary",
    async run(use) {
      const { values, positionals } = parse(use, { summary: { type: "string" } }, 1);
      const [range] = positionals;
      if (!range) throw use.misuse("Name the range, such as HEAD~20..HEAD~4.");
      const session = await sessionAtRest(use);
      const { messages, tokens, warnings } = await session.compact({ range, summary: values.summary });
      const done = `Compacted ${counted(messages.removed, "message")}: about ${tokens.before} tokens are now ${tokens.after}.`;
      return [done, ...warnings, UNDO].join("\n");
    },
  },
  merge: {
    usage: "<branch> [--summary <text>] [--only files|chat]",
    summary: "Bring in a branch's files and messages",
    async run(use) {
      const { values, positionals } = parse(use, { summary: { type: "string" }, only: { type: "string" } }, 1);
      const [from] = positionals;
      if (!from) throw use.misuse("Name the branch.");
      const body = { from, summary: values.summary, only: partOf(use, values.only) };
      const session = await sessionAtRest(use);
      const reply = await within(MOVE_PATIENCE, (signal) => session.merge(body, { signal }));
      const didNothing = reply.changed.length + reply.messages.added === 0;
      return `${moveText(`Merged ${from}`, reply)}${didNothing ? "" : `\n${UNDO}`}`;
    },
  },
  share: {
    usage: "[--read-only] [--base <url>]",
    summary: "Make an invite to this session",
    async run(use) {
      const { values } = parse(use, { "read-only": { type: "boolean" }, base: { type: "string" } }, 0);
      const { url, readOnly } = await (await sessionOf(use)).share({
        readOnly: values["read-only"],
        base: values.base,
      });
      const { hostname, protocol } = new URL(url);
      const isLocal = /^(127\.|localhost$|\[::1\]$)/.test(hostname);
      const lines = [
        `Whoever has this can ${readOnly ? "read" : "read and change"} the session, with all its history and files:`,
        `  respool join '${url}' <dir>`,
        isLocal && "Only this machine can reach that address. `respool share --help` tells how others can.",
        !isLocal && protocol === "http:" && "Its token and traffic are not encrypted. For TLS, use a proxy and --base.",
      ];
      return lines.filter(Boolean).join("\n");
    },
  },
};

function statusText(status: StatusReply, restoresFiles: boolean): string {
  const { session, branch, head, dir, messages, changed, conflicts, skipped, shared, paused, peers, warnings } = status;
  const lines = [
    `Session ${session}, on ${branch} at ${short(head)}, with ${counted(messages, "message")}.`,
    `Folder: ${dir}. /tree and fork ${restoresFiles ? "restore its files" : "leave its files alone"}.`,
    ...firstOf(changed.map(({ path, status }) => `Not yet captured: ${path} (${status})`)),
    ...firstOf(conflicts.map(({ path }) => `Conflict: ${path}`)),
    ...firstOf(skipped.map(({ path, reason }) => `Left alone: ${path} (${reason})`)),
    ...(shared ? [paused ? `Shared, and paused: ${paused}` : `Shared, with ${counted(peers.length, "peer")}.`] : []),
    ...firstOf(peers.map(({ name, state }) => `  ${name}: ${state}`)),
    ...warnings,
  ];
  return lines.map(plain).join("\n");
}
