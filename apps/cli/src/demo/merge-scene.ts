import { isDeepStrictEqual } from "node:util";
import { RespoolError, type SessionClient } from "@respool/client";
import type { Invocation } from "../invocation.ts";
import { clipped, indented, table } from "../terminal/layout.ts";
import { blue, dim, type Text } from "../terminal/text.ts";
import { counted } from "../views/words.ts";
import { type ReadBack, readBack, readBackLines } from "./read-back.ts";
import { MOST_WIDTH, optionsFor, type Say, type Scene } from "./scene.ts";
import { scratchFolder, withScratchDaemon } from "./scratch.ts";
import { applyEdit, type Edit } from "./shop.ts";

const PATH = "prices.csv";
const PRICES = "tea,400\nmug,900\nkettle,3200\n";

/** An agent's script. */
interface Part {
  author: string;
  edit: Edit;
  says: string;
}

interface Agent extends Part {
  session: SessionClient;
  dir: string;
}

const FIRST: Part = {
  author: "agent-a",
  edit: { path: PATH, old: "tea,400", new: "tea,450" },
  says: "Tea is now 450.",
};
const SECOND: Part = {
  author: "agent-b",
  edit: { path: PATH, old: "kettle,3200", new: "kettle,2900" },
  says: "The kettle is now 2900.",
};

/** Two agents with a daemon each change one file offline, and then sync. The user's daemon shares only meanwhile. */
export const mergeScene: Scene = {
  title: "Merge two agents' offline work",
  async play(cli, say) {
    // However this ends, the invite must be revoked and the second daemon stopped.
    cli.cancelOn("SIGTERM", "SIGHUP");
    const dir = scratchFolder({ [PATH]: PRICES });
    const start = { dir, name: "demo of sharing", author: FIRST.author };
    const { session: id } = await cli.withClient((client, options) => client.init(start, options));
    const client = await cli.client();
    const session = client.session(id, { author: FIRST.author });
    await session.append({ role: "user", content: "Update the prices.", author: cli.author ?? "user" });

    // The daemon's own address, so that traffic stays on this machine wherever it listens.
    const invite = await session.share({ base: client.url });
    try {
      const facts = await withScratchDaemon(async (other, otherDir) => {
        await cli.cancellable(other.join({ url: invite.url, dir: otherDir, author: SECOND.author }));
        await say(
          `1. ${FIRST.author} shares ${dir}.`,
          `   ${SECOND.author} joins, with its own folder and daemon.`,
          "",
        );
        const second = { ...SECOND, session: other.session(id, { author: SECOND.author }), dir: otherDir };
        return partAndMeet(cli, [{ ...FIRST, session, dir }, second], say);
      });
      const next = [
        { purpose: "see where the two agents' work was joined", args: [...optionsFor(cli, dir, id), "log"] },
      ];
      return { facts: { session: id, dir, ...facts }, next };
    } finally {
      await session.revoke(invite.id);
    }
  },
};

async function partAndMeet(
  cli: Invocation,
  agents: Agent[],
  say: Say,
): Promise<{ offline: ReadBack[]; synced: ReadBack[] }> {
  const width = Math.min(MOST_WIDTH, cli.out.width);
  const readAll = (): Promise<ReadBack[]> => Promise.all(agents.map(({ session, dir }) => readBack(session, dir)));

  for (const { session } of agents) await session.sync({ pause: true });
  for (const { session, dir, edit, says } of agents) {
    applyEdit(dir, edit);
    await session.append({ role: "assistant", content: says });
  }
  const offline = await readAll();
  await say(`2. Both go offline. Each changes another line of ${PATH}, and says so.`, "");
  const rows = offline.map((state, at) => [blue(agents[at]?.author ?? ""), ...stateCells(state)]);
  await say(...indented(table(rows), 3).map((text) => clipped(text, width)), "");

  for (const { session } of agents) await cli.withClient((_, options) => session.sync({}, options));
  const synced = await readAll();
  const [first] = synced;
  if (!first || !synced.every((state) => isDeepStrictEqual(state, first))) {
    throw new RespoolError("INTERNAL", "After `sync`, the two agents do not hold the same.", "Run `respool doctor`.");
  }
  await say("3. Both sync. Read back from each, chat and files are the same.", "", ...readBackLines(first, [], width));
  return { offline, synced };
}

function stateCells({ messages, files }: ReadBack): Text[] {
  return [counted(messages.length, "message"), dim((files[PATH] ?? "").trimEnd().replaceAll("\n", "  "))];
}
