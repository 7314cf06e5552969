/** The little that Respool uses of OpenCode's plugin interface. */

export interface Info {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  time: { created: number; completed?: number };
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  tool?: string;
  callID?: string;
  state?: { status: "pending" | "running" | "completed" | "error" };
}

export interface Message {
  info: Info;
  parts: Part[];
}

export interface Session {
  id: string;
  title: string;
  parentID?: string;
  time: { created: number };
}

/** Other events come too, and are passed over. */
export type HostEvent =
  | { type: "message.updated"; properties: { info: Info } }
  | { type: "message.removed"; properties: { sessionID: string; messageID: string } }
  | { type: "message.part.updated"; properties: { part: Part } }
  | { type: "message.part.removed"; properties: { sessionID: string; messageID: string; partID: string } }
  | { type: "session.status"; properties: { sessionID: string; status: { type: string } } }
  | { type: "session.deleted"; properties: { info: Session } };

type Reply<T> = Promise<{ data?: T; error?: unknown }>;

export interface Host {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Reply<Session>;
      list(): Reply<Session[]>;
      messages(request: { path: { id: string } }): Reply<Message[]>;
    };
    tui: { showToast(request: { body: { message: string; variant: "warning"; duration: number } }): Reply<unknown> };
  };
}

export interface ToolUse {
  tool: string;
  sessionID: string;
  callID: string;
}

/** OpenCode waits for all of these but `event`. */
export interface Hooks {
  "chat.message"(input: { sessionID: string }, output: { message: Info; parts: Part[] }): Promise<void>;
  "tool.execute.before"(input: ToolUse): Promise<void>;
  "tool.execute.after"(input: ToolUse, output?: { output?: unknown }): Promise<void>;
  "shell.env"(input: Partial<ToolUse>): Promise<void>;
  event(input: { event: HostEvent }): Promise<void>;
  dispose(): Promise<void>;
}

export async function dataOf<T>(reply: Reply<T>): Promise<T> {
  const { data, error } = await reply;
  if (data === undefined) throw new Error(`OpenCode answered ${JSON.stringify(error)}.`);
  return data;
}
