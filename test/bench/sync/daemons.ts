import type { Client, SessionClient } from "@respool/client";
import type { Scratch } from "../../../scripts/lib/scratch.ts";
import { write } from "../../support/files.ts";
import { nth } from "../nth.ts";
import type { Pair } from "./pair.ts";

/** One daemon's checkout of a shared session. */
export interface Member {
  author: string;
  dir: string;
  session: SessionClient;
}

export interface Daemons {
  /** Starts a session on the first daemon, which each of the others joins with a folder of its own. */
  share(files: Record<string, string>): Promise<Member[]>;
  close(): Promise<void>;
}

/** Built daemons with their default settings, each in its own home. */
export async function startDaemons(scratch: Scratch, count: number): Promise<Daemons> {
  const daemons = await Promise.all(Array.from({ length: count }, () => scratch.daemon()));
  const clients = daemons.map(({ client }) => client);
  return {
    share: (files) => share(scratch, clients, files),
    async close() {
      await Promise.all(daemons.map(({ close }) => close()));
    },
  };
}

export async function respoolPair(scratch: Scratch): Promise<Pair & { members: [Member, Member] }> {
  const { share, close } = await startDaemons(scratch, 2);
  const all = await share({ "README.md": "A shared folder.\n" });
  const [host, guest] = [nth(all, 0), nth(all, 1)];
  return { name: "Respool", members: [host, guest], sides: [host.session, guest.session], close };
}

async function share(scratch: Scratch, clients: Client[], files: Record<string, string>): Promise<Member[]> {
  const members: Member[] = [];
  let url: string | undefined;
  for (const client of clients) {
    const [author, dir] = [`agent-${members.length + 1}`, scratch.folder("shared")];
    if (url === undefined) write(dir, files);
    const { session: id } = await (url === undefined
      ? client.init({ dir, author })
      : client.join({ url, dir, author }));
    const session = client.session(id, { author });
    url ??= (await session.share()).url;
    members.push({ author, dir, session });
  }
  return members;
}
