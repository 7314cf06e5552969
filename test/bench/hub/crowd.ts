// Stock automerge-repo clients, in a process of their own so that each relay gets fresh ones.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type DocHandle, ImmutableString, Repo } from "@automerge/automerge-repo";
import { WebSocketClientAdapter } from "@automerge/automerge-repo-network-websocket";
import { idOf, messageText, opText } from "../sync/messages.ts";

/** Each client sends `count` ops. Without `every`, it sends the next as soon as all the others have the last. */
export type Order =
  | { do: "create"; sessions: number }
  | { do: "connect"; urls: string[]; each: number }
  | { do: "send"; count: number; every?: number };

type Handle = DocHandle<{ format: number; ops: ImmutableString[]; segments: string[] }>;

const NEVER_RETRY = 3_600_000;
const founders: { repo: Repo; handle: Handle }[] = [];
const clients: { handle: Handle; others: number; sent: number }[] = [];
/** By op text: what to call each time that another client gets it. */
const awaited = new Map<string, () => void>();

async function connect(url: string, repo: Repo): Promise<void> {
  const met = new Promise((resolve) => repo.networkSubsystem.once("peer", resolve));
  repo.networkSubsystem.addNetworkAdapter(new WebSocketClientAdapter(url, NEVER_RETRY));
  await met;
}

async function enter(url: string, { repo, handle }: (typeof founders)[number], each: number): Promise<void> {
  await connect(url, repo);
  const handles = [handle];
  while (handles.length < each) {
    const other = new Repo();
    await connect(url, other);
    // The relay may not have the document yet.
    const found: Handle = await other.find(handle.url, { allowableStates: ["ready", "unavailable"] });
    await found.whenReady();
    handles.push(found);
  }
  for (const one of handles) {
    clients.push({ handle: one, others: each - 1, sent: 0 });
    one.on("change", ({ patches }) => {
      for (const patch of patches)
        if (patch.action === "insert") for (const op of patch.values) awaited.get(`${op}`)?.();
    });
  }
}

/** Gives how long each delivery took. */
async function send(count: number, every?: number): Promise<number[]> {
  const times: number[] = [];
  const start = performance.now();
  const sendOne = (client: (typeof clients)[number], author: string, due: number): Promise<void> =>
    new Promise((resolve) => {
      const text = opText({ parents: [idOf(author)], author, time: Date.now() }, messageText(author, client.sent++));
      client.handle.change(({ ops }) => ops.push(new ImmutableString(text)));
      let left = client.others;
      awaited.set(text, () => {
        times.push(performance.now() - due);
        if (--left === 0 && awaited.delete(text)) resolve();
      });
    });
  await Promise.all(
    clients.map(async (client, at) => {
      const sending: Promise<void>[] = [];
      for (let number = 0; number < count; number++) {
        // Time counts from when an op was due, so a client that is held up hides nothing.
        const due = every
          ? start + every * (number + ((at * 61) % clients.length) / clients.length)
          : performance.now();
        if (every) await setTimeout(Math.max(0, due - performance.now()));
        sending.push(sendOne(client, `agent${at}`, due));
        if (!every) await sending.at(-1);
      }
      await Promise.all(sending);
    }),
  );
  for (const { handle, others, sent } of clients) assert.equal(handle.doc().ops.length, sent * (others + 1));
  return times;
}

async function carryOut(order: Order): Promise<unknown> {
  if (order.do === "send") return send(order.count, order.every);
  if (order.do === "connect")
    return Promise.all(founders.map((founder, at) => enter(order.urls[at] ?? "", founder, order.each)));
  while (founders.length < order.sessions) {
    const repo = new Repo();
    founders.push({ repo, handle: repo.create({ format: 1, ops: [], segments: [] }) });
  }
  return founders.map(({ handle }) => handle.url);
}

process.on("disconnect", () => process.exit());
for (process.send?.("ready"); ; ) process.send?.(await carryOut((await once(process, "message"))[0]));
