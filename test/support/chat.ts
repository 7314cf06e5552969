import type { RespoolError, SessionClient } from "@respool/client";

/** The text of each message in the conversation. */
export async function chat(session: SessionClient, at?: string) {
  const { messages } = await session.context({ at });
  return messages.map(({ content }) =>
    content.map((block) => (block.type === "text" ? block.text : block.type)).join(""),
  );
}

/** Appends a user message, and gives its op id. */
export async function say(session: SessionClient, content: string, author?: string) {
  return (await session.append({ role: "user", content, author })).op;
}

/** The paths in the tree at a point. */
export async function paths(session: SessionClient, at?: string) {
  return (await session.tree({ at })).entries.map(({ path }) => path);
}

/** The paths that `status` lists as skipped. */
export async function skipped(session: SessionClient) {
  return (await session.status()).skipped.map(({ path }) => path);
}

/** The error of a call that must fail. */
export function failure(call: Promise<unknown>) {
  return call.then(
    (reply) => Promise.reject(new Error(`The call succeeded: ${JSON.stringify(reply)}`)),
    (error) => error as RespoolError,
  );
}
