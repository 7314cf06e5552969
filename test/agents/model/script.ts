/** A tool call, in the agent's own tool names. */
export interface Call {
  name: string;
  input: unknown;
}

/** One reply of the model. With calls, the agent comes back for the next. */
export interface Reply {
  text?: string;
  calls?: Call[];
}

/** One model API, as far as an agent needs it. */
export interface Api {
  matches(path: string): boolean;
  /** Whether this is the agent's real work, and not a request for a title or the like. */
  isTurn(body: Record<string, unknown>): boolean;
  /** The whole response. `id` is new for each. */
  respond(
    reply: Reply,
    id: string,
    request: { path: string; body: Record<string, unknown> },
  ): { type: string; text: string };
}

/** Server-sent events, each named for its `type`. */
export function eventStream(events: { type: string; [field: string]: unknown }[]): { type: string; text: string } {
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { type: "text/event-stream", text };
}
