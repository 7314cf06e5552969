import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Client, SessionClient } from "@respool/client";
import { gapFile } from "@respool/model/gaps";
import { FakeAgent } from "../agents/fake-agent.ts";
import { failure, say } from "../support/chat.ts";
import { commitAll, write } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { fakeSecrets } from "../support/secrets.ts";

const lines = (count: number, word: string) => Array.from({ length: count }, (_, n) => `${word} ${n % 97}\n`).join("");

/** Fills a home with every kind of op, entry and object. `peer` is a second home, for the work that takes two. */
export async function recordEveryKind(home: TestHome, peer: TestHome) {
  const client = await home.connect();
  const dir = home.folder({
    "notes.md": "one\ntwo\nthree\n",
    "run.sh": "echo hello\n",
    "資料.txt": "\ufeffno final newline\r\nhere",
    "chunked.log": lines(40_000, "line"),
    "noise.bin": new Random(1).bytes(300),
    ...Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`sharded/${n}`, `${n % 2}`])),
  });
  chmodSync(join(dir, "run.sh"), 0o755);
  symlinkSync("notes.md", join(dir, "link"));
  mkdirSync(join(dir, "empty"));
  const { session: id } = await client.init({ dir, name: "shop" });
  const session = client.session(id, { checkout: dir, author: "agent" });

  await goBack(session, dir);
  await rewrite(session, dir);
  await review(session, dir);
  await session.purge({ path: "mistake.txt" });
  await client.gc({ full: true });
  await conflict(session, dir, peer);
  await keepSecrets(session);
  await listen(home, client);
  await fillSegment(client);
  await session.archive({ file: join(home.root, "shop.respool") });
  // The caller kills the daemon next, so this op is still in the journal, and in SQLite's log.
  await say(session, "The last word.");
}

async function goBack(session: SessionClient, dir: string) {
  const first = await say(session, "Shorten the notes.");
  const call = { type: "tool-call", id: "call_1", name: "edit", input: { path: "notes.md" } } as const;
  await session.append({ role: "assistant", content: [{ type: "thinking", text: "Hm.", signature: "c2ln" }, call] });
  write(dir, { "notes.md": "one\nthree\n", "chunked.log": `${lines(40_000, "line")}end\n` });
  await session.append({ role: "tool", content: [{ type: "tool-result", id: call.id, content: lines(900, "out") }] });
  const data = new Random(2).bytes(90).toString("base64");
  await session.append({ role: "user", content: [{ type: "image", mediaType: "image/png", data }] });
  commitAll(dir);
  await session.checkpoint({ label: "shortened" });
  await session.rewind({ to: first, others: "exact" });
  await session.undo();
  await session.redo();
  await session.undo();
  const { op } = await session.patch({ files: { "mistake.txt": { text: "oops\n" } } });
  await session.revert({ range: op });
}

async function rewrite(session: SessionClient, dir: string) {
  const work = async (branch: string) => {
    await session.branch({ name: branch });
    await session.switch({ to: branch });
    write(dir, { [`${branch}.txt`]: `${branch}\n` });
    const op = await say(session, `Work on ${branch}.`);
    await session.switch({ to: "main" });
    return op;
  };
  const picked = await work("picked");
  await work("rebased");
  await session.pick({ range: picked });
  await session.deleteBranch("picked");
  await session.switch({ to: "rebased" });
  await session.rebase({ onto: "main" });
  await session.switch({ to: "main" });
  await session.merge({ from: "rebased" });

  const [before, dropped, compacted] = [await say(session, "A"), await say(session, "B"), await say(session, "C")];
  await session.pin({ ref: before });
  await session.unpin({ ref: before });
  await session.drop({ range: dropped });
  await session.compact({ range: `${before}..${compacted}`, summary: "Letters." });
  await session.startTask({ name: "count", prompt: "Count the files." });
  await session.finishTask("count", { result: "Enough." });
}

async function review(session: SessionClient, dir: string) {
  await session.branch({ name: "proposal" });
  await session.switch({ to: "proposal" });
  write(dir, { "proposal.txt": "maybe\n" });
  await say(session, "A proposal.");
  await session.switch({ to: "main" });
  await session.protect({ target: "main" });
  await session.addGuard({ name: "never", command: ["false"], path: "" });
  await session.approve({ source: "proposal", author: "reviewer" });
  await failure(session.merge({ from: "proposal" }));
  await session.discard({ source: "proposal" });
}

async function conflict(session: SessionClient, dir: string, peer: TestHome) {
  const [client, other] = [await peer.connect(), peer.folder()];
  const joined = await client.join({ url: (await session.share()).url, dir: other, author: "guest" });
  const guest = client.session(joined.session, { checkout: other, author: "guest" });
  await guest.sync({ pause: true });
  write(dir, { "notes.md": "one\nhere\n" });
  await say(session, "Mine.");
  write(other, { "notes.md": "one\nthere\n" });
  await say(guest, "Theirs.");
  await guest.sync();
  await session.sync();
  await peer.stop();
}

async function keepSecrets(session: SessionClient) {
  await say(session, `Deploy with ${fakeSecrets()["github-token"]}.`);
  await session.patch({ files: { ".env": { text: "NAME=shop\n" }, ".env.local": { text: "NAME=mine\n" } } });
  await session.allow({ paths: [".env"] });
}

async function listen(home: TestHome, client: Client) {
  const agent = new FakeAgent(client, home.folder(), "conversation");
  await agent.report("start", { init: true });
  await agent.turn("one");
  write("/", { [gapFile(home.home, "claude-code", agent.id)]: '{"time":1,"reason":"No daemon.","report":{}}\n' });
  await agent.turn("two");
  write(home.root, { "chat.json": '[{"role":"user","content":"Hello."},{"role":"assistant","content":"Hi."}]' });
  await client.import({ file: join(home.root, "chat.json"), format: "openai" });
}

/** Enough op text for the log to go on in a second document. */
async function fillSegment(client: Client) {
  const session = client.session((await client.init({ name: "long" })).session);
  for (let n = 0; n < 270; n++) await say(session, "long ".repeat(780), "agent");
  await client.verify();
}
