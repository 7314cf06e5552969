import type { Client, SessionClient } from "@respool/client";
import { hashOf } from "@respool/model";

/** In a longer session, only the last point is read. */
const MOST_POINTS = 150;

const digest = (value: unknown) => hashOf(JSON.stringify(value)).slice(0, 16);

/**
 * What a home holds, as its user can read it. It takes only fields that the first format had, so that a field added
 * to a reply does not change it.
 */
export async function contentsOf(client: Client) {
  const ids = (await client.sessions()).sessions.map(({ id }) => id).sort();
  const sessions = [];
  for (const id of ids) sessions.push(await sessionContents(client.session(id, { branch: "main" })));
  const recordings = (await client.recordings()).recordings.map(
    ({ agent, id, session }) => `${agent} ${id} ${session}`,
  );
  return { sessions, recordings };
}

export type Contents = Awaited<ReturnType<typeof contentsOf>>;

async function sessionContents(session: SessionClient) {
  return {
    id: session.id,
    ...(await historyOf(session)),
    guards: (await session.guards()).guards.map(({ name, command }) => `${name}: ${command.join(" ")}`),
    invites: (await session.invites()).invites.map(({ id }) => id),
  };
}

/** The part of a session that an archive keeps too. Each point is an op's id and kind, and digests of its chat and files. */
export async function historyOf(session: SessionClient) {
  const { ops } = await session.log({ all: true, limit: 1000 });
  const read = new Map<string, string>();
  const points = [];
  for (const { id, kind } of ops.length > MOST_POINTS ? ops.slice(0, 1) : ops)
    points.push(`${id} ${kind} ${await chatAt(session, id)} ${await filesAt(session, id, read)}`);
  const { branches } = await session.branches();
  return {
    ops: digest(ops.map(({ id }) => id).sort()),
    points: points.sort(),
    branches: branches.map((branch) => `${branch.name} ${branch.head}${branch.protected ? " protected" : ""}`),
  };
}

async function chatAt(session: SessionClient, at: string) {
  const { messages } = await session.context({ at });
  return digest(messages.map(({ op, role, author, content }) => [op, role, author, content]));
}

/** `read` has the digest of each content's real bytes, by its name in the tree. */
async function filesAt(session: SessionClient, at: string, read: Map<string, string>) {
  const files = [];
  for (const entry of (await session.tree({ at })).entries) {
    if (entry.type === "file" && !entry.absent && !read.has(entry.hash))
      read.set(entry.hash, hashOf(await session.file(entry.path, { at })));
    const content =
      entry.type === "file" ? [entry.mode, read.get(entry.hash)] : entry.type === "symlink" && entry.target;
    files.push([entry.path, entry.type, content]);
  }
  return digest(files);
}
