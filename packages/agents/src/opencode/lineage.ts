import { dataOf, type Host, type Message, type Session } from "./host.ts";

const FORK = / \(fork #\d+\)$/;

/** A conversation as reports name it. */
export interface Lineage {
  id: string;
  subagent?: string;
  forkOf?: string;
}

/** A child session, however deep, is a subagent of its root. */
export async function lineageOf({ client }: Host, id: string, messages: readonly Message[]): Promise<Lineage> {
  const session = await dataOf(client.session.get({ path: { id } }));
  let root = session;
  while (root.parentID) root = await dataOf(client.session.get({ path: { id: root.parentID } }));
  if (root !== session) return { id: root.id, subagent: id };
  return { id, forkOf: FORK.test(session.title) ? await originalOf(client, session, messages) : undefined };
}

/** A fork does not name its original. That is the older session of its title with which it shares most messages. */
async function originalOf(
  client: Host["client"],
  fork: Session,
  messages: readonly Message[],
): Promise<string | undefined> {
  const older = (await dataOf(client.session.list()))
    .filter(
      ({ title, time }) => title.replace(FORK, "") === fork.title.replace(FORK, "") && time.created < fork.time.created,
    )
    .sort((a, b) => a.time.created - b.time.created);
  let best: { id?: string; shared: number } = { shared: 0 };
  for (const { id } of older) {
    const theirs = await dataOf(client.session.messages({ path: { id } }));
    const shared = messages.filter(({ info }, at) => info.time.created === theirs[at]?.info.time.created).length;
    if (shared > best.shared) best = { id, shared };
  }
  return best.id;
}
