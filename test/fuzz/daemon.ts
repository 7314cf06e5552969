import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { cbor } from "@automerge/automerge-repo";
import type { Client, SessionClient } from "@respool/client";
import { type Entry, hashOf } from "@respool/model";
import { Work } from "@respool/store";
import { WebSocket } from "ws";
import { readRecords, writeRecords } from "../../packages/engine/src/storage/archive-file.ts";
import { syncMessage } from "../input/crafted.ts";
import type { Random } from "../support/random.ts";
import { faultsOf, MODEL_FORMATS } from "../support/validator/index.ts";
import { mutateBytes, mutateJson, mutateText } from "./mutate.ts";
import { CALL, FILES, PATCH_WORDS, someOp, someTranscript } from "./samples.ts";
import { holds, refusal, type Target } from "./target.ts";
import { changeOf, someFrame } from "./wire.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));

/** One session, alone in a folder whose only other entry is `outside`. */
interface Stage {
  client: Client;
  session: SessionClient;
  home: string;
  top: string;
  ops: string[];
  random: Random;
  /** Notes an input, for a failure's report. */
  note<T>(input: T): T;
}

/** After each case the daemon still answers, the session takes a message, the store verifies, and nothing outside was written. */
function onDaemon(act: (stage: Stage) => Promise<boolean>): Target {
  return {
    round: 1,
    async start(scratch) {
      const { client, home } = await scratch.daemon();
      return async (random, show) => {
        const top = scratch.folder("case");
        const dir = join(top, "work");
        for (const folder of ["work", "outside"]) mkdirSync(join(top, folder));
        symlinkSync("../outside", join(dir, "link"));
        const { session: id, head } = await client.init({ dir });
        const session = client.session(id, { checkout: dir, author: "ada" });
        const inputs: unknown[] = [];
        show(inputs);
        const note = <T>(input: T) => inputs[inputs.push(input) - 1] as T;
        try {
          const files = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, { text }]));
          const steps = [
            await session.append({ role: "user", content: "ask" }),
            await session.append({ role: "assistant", content: [CALL] }),
            await session.patch({ files }),
            await session.append({ role: "user", content: "again" }),
          ];
          const isTaken = await act({
            client,
            session,
            home,
            top,
            ops: [head, ...steps.map(({ op }) => op)],
            random,
            note,
          });
          await session
            .append({ role: "user", content: "still here" })
            .catch((error) => refusal(error, "UPGRADE_NEEDED", "UNKNOWN_BRANCH"));
          assert.deepEqual((await client.verify({ rebuild: random.chance(30) })).problems, []);
          assert.deepEqual(
            [readdirSync(top).filter((name) => name !== "input"), readdirSync(join(top, "outside"))],
            [["outside", "work"], []],
          );
          return isTaken;
        } finally {
          for (const other of (await client.sessions()).sessions) await client.removeSession(other.id, { force: true });
          rmSync(top, { recursive: true });
        }
      };
    },
  };
}

/** Sends frames as a daemon with a read-write invite, and resolves once they are handled. False if it was cut off. */
async function asPeer({ sync }: { sync: string }, frames: Uint8Array[]): Promise<boolean> {
  const socket = new WebSocket(sync).on("error", () => {});
  await once(socket, "open");
  const greeting = { type: "join", senderId: "eve", peerMetadata: { respool: { id: "eve", name: "eve", version: 1 } } };
  const last = { type: "request", documentId: "1".repeat(20), data: Buffer.of(0) };
  for (const frame of [cbor.encode(greeting), ...frames, cbor.encode(last)]) socket.send(frame);
  return new Promise<boolean>((resolve) => {
    socket.on("close", () => resolve(false));
    socket.on(
      "message",
      (data) => cbor.decode<typeof last>(data as Buffer).documentId === last.documentId && resolve(true),
    );
  }).finally(() => socket.terminate());
}

/** Ops of every kind from a peer, and then whatever a user might do about them. */
export const peer = onDaemon(async ({ session, home, top, ops, random, note }) => {
  const invite = await session.share();
  const documentId = invite.document.replace("automerge:", "");
  const file = { type: "file", hash: hashOf(FILES.a), size: FILES.a.length, mode: 0o644 } as const;
  const conflict = { sides: [file, null], bases: [file] };
  const entries: Entry[] = [
    file,
    { ...file, size: 1 },
    { ...file, conflict },
    { type: "folder" },
    { type: "symlink", target: "../outside" },
  ];
  for (let round = 0; round < 4; round++) {
    const trees = await Promise.all(ops.map(async (at) => (await session.tree({ at })).entries));
    const entryAt = (op: string, wanted: string) =>
      (trees[ops.indexOf(op)]?.find(({ path }) => path === wanted) ?? null) as Entry | null;
    const texts = Array.from({ length: 5 }, () => note(someOp(random, { ops, entries, entryAt })));
    const data = syncMessage([changeOf(texts, `a${round}`)]);
    holds(await asPeer(invite, [cbor.encode({ type: "sync", documentId, data })]));
    for (const id of texts.map((text) => hashOf(text))) {
      if (await session.show(id).catch((error) => refusal(error, "UNKNOWN_REF"))) ops.push(id);
    }
  }

  const op = () => random.pick(ops);
  const format = random.pick(MODEL_FORMATS);
  const drain = async (pieces: AsyncIterable<unknown>) => {
    for await (const _ of pieces);
  };
  const uses = [
    () => session.status(),
    () => session.log({ all: true }),
    () => session.log(),
    () => session.branches(),
    () => session.tasks(),
    () => session.brief({ since: op() }),
    () => session.stats({ at: op() }),
    () => session.blame({ path: "a", at: op() }),
    () => session.diff({ from: op(), to: op() }),
    () => session.review({ source: "side" }),
    async () => assert.deepEqual(faultsOf(format, await session.context({ at: op(), format })), []),
    async () =>
      drain(
        await session.export({
          at: op(),
          format: random.pick(["pi", "claude-code", "codex", "gemini", "opencode"] as const),
        }),
      ),
    () => session.undo({ author: "eve" }),
    () => session.redo({ author: "eve" }),
    () => session.rewind({ to: op(), others: random.pick(["exact", "keep"] as const) }),
    () => session.revert({ by: "eve" }),
    () => session.merge({ from: op() }),
    () => session.rebase({ onto: op() }),
    () => session.pick({ range: op() }),
    () => session.compact({ range: `${op()}..HEAD` }),
    () => session.finishTask("t"),
    () => session.resolve({ path: random.pick(["a", "new"]), take: 1 }),
  ];
  for (const use of random.shuffled(uses)) await note(use)().catch(refusal);
  const args = note(
    random.pick([["log", "--all", "--graph"], ["status"], ["task", "list"], ["show", op()], ["sessions"]]),
  );
  const options = { cwd: join(top, "work"), env: { RESPOOL_HOME: home }, maxBuffer: 2 ** 26 };
  const { stderr } = await promisify(execFile)(process.execPath, [CLI, ...args], options).catch((failed) => failed);
  assert.doesNotMatch(stderr, /INTERNAL/);
  return ops.length > 5;
});

/** Damaged frames close at most their own connection. */
export const connection = onDaemon(async ({ session, random, note }) => {
  const invite = await session.share();
  const answers = [];
  for (let left = 20; left > 0; left--)
    answers.push(await asPeer(invite, [note(someFrame(random, invite.document.replace("automerge:", "")))]));
  return answers.includes(true);
});

/** Damaged patches, plans, refs and messages over HTTP. One that is refused adds no op. */
export const requests = onDaemon(async ({ session, ops, random, note }) => {
  const [{ diff }, { plan }] = [await session.diff({ from: ops[0] }), await session.plan({ from: ops[0] ?? "" })];
  await session.rewind({ to: ops[0] ?? "", only: "files" });
  const ref = () => note(mutateText(random, random.pick(["HEAD~1", `${ops[1]}..HEAD`]), ["~", "..", "0"]));
  const damaged = <T>(body: T) => note(mutateJson(random, body)) as T;
  const calls = [
    () => session.patch({ diff: note(mutateText(random, diff, PATCH_WORDS)) }),
    () => session.patch({ files: damaged({ [mutateText(random, "link/a")]: { text: "x", mode: 0o600 } }) }),
    () => session.rebase({ plan: note(mutateText(random, plan, ["squash ", "reword ", "drop ", "> x", "HEAD~1"])) }),
    () => session.rewind({ to: ref() }),
    () => session.drop({ range: ref() }),
    () => session.branch({ name: note(mutateText(random, "name")), from: "HEAD" }),
    () => session.append({ role: "assistant", content: damaged([CALL, { type: "text", text: "x" } as const]) }),
  ];
  const newest = async () => (await session.log({ all: true, limit: 1 })).ops[0]?.id;
  let taken = 0;
  for (let left = 20; left > 0; left--) {
    const before = await newest();
    if (await random.pick(calls)().catch(refusal)) taken++;
    else assert.equal(await newest(), before);
  }
  return taken > 0;
});

/** Damaged transcripts, and damaged archives whose checksum fits. One that is refused makes no session. */
export const imports = onDaemon(async ({ client, session, top, random, note }) => {
  const file = join(top, "input");
  await session.archive({ file });
  const records: { kind: string; data: Buffer }[] = [];
  for await (const record of readRecords(file, new Work())) records.push(record);
  async function* damagedRecords() {
    const chosen = random.chance(85) ? "B" : "M";
    for (const { kind, data } of records) {
      if (kind !== chosen) yield { kind, data };
      else if (kind === "M")
        yield { kind, data: Buffer.from(JSON.stringify(mutateJson(random, JSON.parse(`${data}`)))) };
      else yield { kind, data: brotliCompressSync(mutateBytes(random, brotliDecompressSync(data))) };
    }
  }
  let taken = 0;
  for (let left = 12; left > 0; left--) {
    const isArchive = random.chance(40);
    if (isArchive) {
      const handle = await open(file, "w");
      await writeRecords(handle, damagedRecords()).finally(() => handle.close());
    } else writeFileSync(file, someTranscript(random));
    note(readFileSync(file, isArchive ? "base64" : "utf8"));
    const count = async () => (await client.sessions()).sessions.length;
    const before = await count();
    const call = isArchive ? client.restore({ file }) : client.import({ file });
    if (await call.catch((error) => refusal(error, isArchive ? "BAD_ARCHIVE" : "BAD_TRANSCRIPT"))) taken++;
    else assert.equal(await count(), before);
  }
  return taken > 0;
});
