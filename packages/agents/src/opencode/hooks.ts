import { randomBytes } from "node:crypto";
import { messageOf } from "@respool/model/errors";
import type { Reporter } from "../reporter.ts";
import { Conversation, type Send } from "./conversation.ts";
import { dataOf, type Hooks, type Host, type HostEvent, type Info, type Part } from "./host.ts";
import { lineageOf } from "./lineage.ts";

/** OpenCode's own tools that never write in the folder. Every other tool is reported, so one that is new is covered. */
const READ_ONLY_TOOLS = new Set(["read", "glob", "grep", "webfetch", "websearch", "todowrite", "question", "skill"]);

/** OpenCode's hooks for one folder. None of them throws: `warn` is told instead. */
export function hooksFor(host: Host, reporter: Pick<Reporter, "report">, warn: (message: string) => void): Hooks {
  const conversations = new Map<string, Conversation>();
  /** The latest report of each root session. */
  const queues = new Map<string, Promise<unknown>>();
  const faults = new Set<string>();

  const fault = (error: unknown): undefined => {
    const message = `Respool's plugin failed: ${messageOf(error)}`;
    if (!faults.has(message)) warn(message);
    faults.add(message);
  };
  const guarded =
    <Args extends unknown[]>(hook: (...args: Args) => Promise<void>) =>
    (...args: Args): Promise<void> =>
      hook(...args).catch(fault);

  const send: Send = (moment) => {
    const sent = (queues.get(moment.id) ?? Promise.resolve())
      .then(async () => {
        const outcome = await reporter.report({ ...moment, agent: "opencode", cwd: host.directory });
        if (outcome.status === "failed" && outcome.warning) warn(outcome.warning);
        return (outcome.status === "recorded" && outcome.reply.notice) || undefined;
      })
      .catch(fault);
    queues.set(moment.id, sent);
    return sent;
  };

  /** Between turns the messages are read afresh, since another process may have changed them. */
  const open = async (id: string): Promise<Conversation> => {
    const known = conversations.get(id);
    if (known?.isInTurn) return known;
    const messages = await dataOf(host.client.session.messages({ path: { id } }));
    const lineage = known ? undefined : await lineageOf(host, id, messages);
    const conversation = conversations.get(id) ?? new Conversation(lineage ?? { id }, send);
    if (!conversation.isInTurn) conversation.mirror.replace(messages);
    conversations.set(id, conversation);
    return conversation;
  };

  return {
    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const notice = await (await open(sessionID)).prompt();
      if (notice) parts.push(noticePart(message, notice));
    }),
    "tool.execute.before": guarded(async ({ sessionID, callID, tool }) => {
      if (!READ_ONLY_TOOLS.has(tool)) await (await open(sessionID)).before(callID, tool);
    }),
    "tool.execute.after": guarded(async ({ sessionID, callID }, result) => {
      // An MCP tool's result is yet to be cut to size, which could take the notice with it.
      const tell = typeof result?.output === "string" ? "all" : undefined;
      const notice = await conversations.get(sessionID)?.after(callID, tell);
      if (notice && result) result.output = `${result.output}\n\n${wrapped(notice)}`;
    }),
    // This is the only hook before a `!` command.
    "shell.env": guarded(async ({ sessionID, callID }) => {
      if (sessionID && callID && !conversations.get(sessionID)?.isRunning(callID))
        await (await open(sessionID)).command(callID);
    }),
    event: guarded(async ({ event }) => follow(conversations, event)),
    dispose: guarded(async () => {
      for (const conversation of [...conversations.values()].reverse()) conversation.end();
      await Promise.all(queues.values());
    }),
  };
}

function follow(conversations: Map<string, Conversation>, { type, properties }: HostEvent): void {
  switch (type) {
    case "message.updated":
      conversations.get(properties.info.sessionID)?.message(properties.info);
      break;
    case "message.part.updated":
      conversations.get(properties.part.sessionID)?.part(properties.part);
      break;
    case "message.removed":
      conversations.get(properties.sessionID)?.mirror.remove(properties.messageID);
      break;
    case "message.part.removed":
      conversations.get(properties.sessionID)?.mirror.remove(properties.messageID, properties.partID);
      break;
    case "session.status":
      if (properties.status.type === "idle") conversations.get(properties.sessionID)?.idle();
      break;
    case "session.deleted":
      conversations.delete(properties.info.id);
      break;
  }
}

/** Parts sort by id, and this is the last one that could be made in this millisecond. */
function noticePart({ id: messageID, sessionID }: Info, notice: string): Part {
  const order = BigInt.asUintN(48, BigInt(Date.now()) * 4096n + 4095n);
  const id = `prt_${order.toString(16).padStart(12, "0")}${randomBytes(7).toString("hex")}`;
  return { id, sessionID, messageID, type: "text", synthetic: true, text: wrapped(notice) };
}

/** By these tags the reader of OpenCode's format leaves the notice out of the conversation. */
function wrapped(notice: string): string {
  return `<respool-notice>\n${notice}\n</respool-notice>`;
}
