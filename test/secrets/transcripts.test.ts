import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text as streamed } from "node:stream/consumers";
import { openTranscript } from "@respool/transcripts";
import { expect, test } from "vitest";
import { FakeAgent } from "../agents/fake-agent.ts";
import { chat } from "../support/chat.ts";
import { fakePrivateKey, fakeSecrets, noise } from "../support/secrets.ts";
import { desk, exported, said } from "../transcripts/desk.ts";
import { anthropicRequest, claude, jsonl, pi, piHeader, SAMPLES, text } from "../transcripts/rows.ts";
import { heldBy, leaks } from "./held.ts";

const { home, load } = desk();
const { "github-token": token } = fakeSecrets();
const [key, aws, weak] = [fakePrivateKey(), noise("aws", 39), ["hunter", "two"].join("")];
const values = [token, aws.slice(1), weak, ...key.lines];
const escaped = (words: string) => JSON.stringify(words).slice(1, -1);

/** With secrets in its first call and result, escaped as no `JSON.stringify` would. */
function withSecrets(content: string) {
  const output = escaped(`PASSWORD=${weak}\n${key.pem}AWS_SECRET_ACCESS_KEY=`);
  return content
    .replaceAll("read a", `${output}\\u0041\\/${aws.slice(1)}`)
    .replace(/("path": ?"a)"/g, `$1\\n${token}"`)
    .replace('\\"path\\":\\"a', `$&\\\\n${token}`);
}

test.each(SAMPLES)("$format goes back byte for byte, and is recognised when imported again", async (sample) => {
  const content = withSecrets(sample.content);
  const { at, dir, warnings, head } = await load(content);
  expect(warnings).toEqual([expect.stringMatching(/^4 secrets \(aws-secret-key, github-token, password and 1 more\)/)]);
  expect(await exported(at, sample.format)).toBe(content);
  expect(await load(content, dir)).toMatchObject({ created: false, added: 0, head, warnings: [] });

  const passedOn = await streamed(await at.export({ format: sample.format, secrets: false }));
  expect(leaks(passedOn, [...values, '"sig"', "sealed"])).toEqual([]);
  const back = await load(passedOn);
  expect([back.warnings, await said(back.at)]).toEqual([[], await said(at)]);
});

test("a transcript that grows by a secret and a fork adds just those, under keys that test no guess", async () => {
  const plain = [piHeader, pi("a", null, "user"), pi("b", "a", "assistant")];
  const secret = [pi("fork", "b", "user", [text(`PASSWORD=${weak}`)]), pi("c", "b", "user"), pi("d", "c", "assistant")];
  const { dir, at } = await load(jsonl(plain));
  const grown = jsonl([...plain, ...secret]);
  expect(await load(grown, dir)).toMatchObject({ created: false, added: 3, messages: 4 });
  const content = grown + jsonl([pi("on", "fork", "assistant"), pi("e", "d", "user")]);
  const last = await load(content, dir);
  expect(last).toMatchObject({ added: 2, messages: 5, warnings: [], branches: { length: 2 } });
  expect(await load(grown, dir)).toMatchObject({ added: 0, head: last.head });

  const keysOf = async (rows: string) =>
    (await openTranscript(() => Readable.from([Buffer.from(rows)]), { name: "", trunk: "main" })).keys;
  const [before, all] = [await keysOf(jsonl(plain)), await keysOf(content)];
  const { ops } = await at.log({ all: true });
  const published = JSON.stringify(await Promise.all(ops.map(({ id }) => at.show(id))));
  expect(
    leaks(
      published,
      [...all].map((one) => one.slice(0, 8)),
    ),
  ).toEqual([...before].map((one) => one.slice(0, 8)));
});

test("an array of messages is recognised though the session's origin is keyed", async () => {
  const content = withSecrets(JSON.stringify(anthropicRequest));
  const { dir, at } = await load(content);
  expect(await load(content, dir)).toMatchObject({ created: false, added: 0 });
  const { ops } = await at.log();
  expect((await at.show(ops.at(-1)?.id ?? "")).body).toMatchObject({ imported: expect.stringMatching(/^start\/k/) });
});

test("a live recording is exported as its agent wrote it, and a resumed one is not recorded twice", async () => {
  const { client, dir } = await home.start();
  const agent = new FakeAgent(client, dir, "live");
  const { session: id } = await agent.report("start");
  await agent.report("prompt");
  agent.row("user", `${token} is the token`);
  agent.row("assistant", [{ type: "thinking", thinking: "hm", signature: "sig" }, text("Noted.")]);
  agent.flush();
  await agent.report("end");
  await agent.turn("a");
  await agent.report("prompt");
  const session = client.session(id);
  const file = await exported(session, "claude-code");
  expect(file).toBe(readFileSync(agent.transcript, "utf8"));

  const before = await chat(session);
  const resumed = new FakeAgent(client, dir, "resumed");
  appendFileSync(resumed.transcript, file);
  await resumed.report("start", { session: id, resumes: true });
  // It goes back to just after the prompt, which must be tied to the op that has the placeholder.
  resumed.leaf = "live-1";
  await resumed.report("prompt");
  resumed.row("user", "Instead");
  resumed.flush();
  await resumed.report("end");
  expect(await chat(session)).toEqual([before[0], "Instead"]);
});

test("the long rows of a backlog wait in the store without their secrets", async () => {
  const transcript = join(home.root, "backlog.jsonl");
  const words = `${"word ".repeat(200_000)}${token}`;
  for (let n = 0; n < 10; n++)
    appendFileSync(transcript, jsonl([claude(`${n}`, n ? `${n - 1}` : null, "user", words)]));
  const client = await home.connect();
  const report = { agent: "claude-code", id: "backlog", cwd: home.folder(), init: true, transcript } as const;
  const { session } = await client.record({ ...report, event: "start" });
  expect((await exported(client.session(session), "claude-code")) === readFileSync(transcript, "utf8")).toBe(true);
  // The transcripts above were also captured as files, so only bodies are searched.
  expect((await heldBy(home)).sent.includes(`word ${token}`)).toBe(false);
});
