import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import type { SessionClient } from "@respool/client";
import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { readRecords } from "../../packages/engine/src/storage/archive-file.ts";
import { FakeAgent } from "../agents/fake-agent.ts";
import { call, result, text } from "../support/blocks.ts";
import { chat, failure, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { fakePrivateKey, fakeSecrets, noise } from "../support/secrets.ts";
import { faultsOf, MODEL_FORMATS, signatureAfter } from "../support/validator/index.ts";
import { guest, host, machine, meet, soon } from "../sync/machines.ts";
import { messageText, stockClient } from "../sync/stock-client.ts";
import { AGENTS, exported } from "../transcripts/desk.ts";
import { heldBy, historyOf, leaks } from "./held.ts";

const [here, there] = [machine(), machine()];
const { "github-token": token, "stripe-key": stripe } = fakeSecrets();
const password = ["tr0ub", "4dor&3"].join("");
const PLACEHOLDER = /\[redacted:[a-z-]+:[0-9a-f]{12}\]/;

async function whole(session: SessionClient) {
  return (await session.context({ secrets: true })).messages.map(({ content }) => content);
}

test("no secret reaches a peer, a document, an archive or git, by whichever way it came in", async () => {
  const values: string[] = [];
  const secret = () => values[values.push(fakeSecrets(`${values.length}`)["github-token"]) - 1] ?? "";
  const dir = here.folder({ "a.txt": "a" });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: dir, env: here.env }).toString();
  git("init", "-q");
  for (const field of ["name", "email"]) git("config", `user.${field}`, "ada");
  const client = await here.connect();
  const { session: id } = await client.init({ dir, name: `about ${secret()}` });
  const session = client.session(id, { checkout: dir, author: "ada" });
  const invite = await session.share();
  const [b, stock] = [await guest(there, invite), await stockClient(invite)];

  const key = fakePrivateKey();
  const { url } = await session.share({ readOnly: true });
  values.push(password, ...key.lines, new URL(url).searchParams.get("token") ?? "");
  const thinking = { type: "thinking" as const, text: secret(), signature: "s" };
  await say(session, `Join at ${url} with ${secret()}`, `by ${secret()}`);
  const input = { headers: [{ [secret()]: true }], login: { password } };
  const native = { agent: "own", records: [JSON.stringify([JSON.stringify(`\n${secret()}`)])], more: secret() };
  write(dir, { "a.txt": "b" });
  await session.append({ role: "assistant", content: [thinking, call("1", "http", input)], native });
  await session.append({ role: "tool", content: [result("1", `${"long\n".repeat(100_000)}${key.pem}${secret()}`)] });
  await say(session, `So it is ${password}.`);
  await here.run(["run", "--", "sh", "-c", `: ${secret()}; printenv KEY`], { cwd: dir, env: { KEY: secret() } });
  await session.checkpoint({ label: secret() });
  await session.startTask({ name: "t", prompt: secret() });
  await session.finishTask("t", { result: secret() });
  await session.compact({ range: "HEAD~2..HEAD~1", summary: secret() });
  const { plan } = await session.plan({ from: "HEAD~1" });
  await session.rebase({ plan: plan.replace(/^pick (\w+).*/m, `reword $1 ${secret()}`) });
  await session.branch({ name: "side" });
  await say(client.session(id, { branch: "side" }), "aside");
  await session.merge({ from: "side", summary: secret() });
  await session.addGuard({ name: "g", command: ["sh", "-c", `echo ${secret()}; exit 1`], onCheckpoint: true });
  expect((await failure(session.checkpoint({ label: "guarded" }))).code).toBe("GUARD_FAILED");
  expect((await failure(session.branch({ name: secret() }))).message).toContain("looks like a secret");
  const agent = new FakeAgent(client, dir);
  await agent.report("start");
  await agent.report("prompt");
  agent.row("user", `Use ${secret()}`, { toolUseResult: { stdout: `A=1\nKEY=${secret()}` } });
  agent.row("assistant", [text("Used.")]);
  agent.flush();
  await agent.report("end");
  await meet({ home: here, dir, session }, b);
  expect((await chat(b.session)).at(-2)).toMatch(PLACEHOLDER);

  const seen = [await b.session.context({ secrets: true }), await session.log({ all: true }), await session.brief({})];
  for (const format of AGENTS) seen.push((await exported(b.session, format)) as never);
  await soon(() => stock.texts().join()).toContain("Used.");
  await session.gitExport({ name: "out" });
  const file = join(here.root, "archive");
  await session.archive({ file });
  let archived = "";
  for await (const { kind, data } of readRecords(file, new Work()))
    archived += (kind === "B" ? brotliDecompressSync(data) : data).toString("latin1");
  const history = historyOf(stock.root.doc());
  const [mine, theirs] = [await heldBy(here), await heldBy(there)];
  const shown = { seen: JSON.stringify(seen), git: git("log", "out"), archived, history, mine: mine.sent, ...theirs };
  for (const [where, bytes] of Object.entries(shown)) {
    expect(bytes, where).toMatch(PLACEHOLDER);
    expect(leaks(bytes, values), where).toEqual([]);
  }
  expect(leaks(mine.files, [password])).toEqual([password]);
});

test("values go back only into the ops that they were taken from", async () => {
  const a = await host(here);
  const { warnings } = await a.session.append({ role: "user", content: `is ${token}` });
  expect(warnings).toEqual([expect.stringContaining("A secret (github-token) was replaced")]);
  const [placeholder = ""] = PLACEHOLDER.exec(`${await chat(a.session)}`) ?? [];
  await say(a.session, `only ${placeholder}`);
  const both = await say(a.session, `${placeholder} ${token} ${placeholder}`);
  const stock = await stockClient(a.invite);
  stock.push(messageText(both, `peer ${placeholder}`).replace('"role"', '"redacted":true,"role"'));
  await soon(() => chat(a.session)).toHaveLength(4);
  const said = [`is ${token}`, `only ${placeholder}`, `${placeholder} ${token} ${placeholder}`, `peer ${placeholder}`];
  expect(await whole(a.session)).toEqual(said.map((words) => [text(words)]));
  expect((await a.session.status()).secrets).toEqual([{ kind: "github-token", count: 1 }]);

  const [again, elsewhere] = [await here.start(), await there.start()];
  for (const { session } of [again, elsewhere]) await say(session, token);
  expect(await chat(again.session)).toEqual([placeholder]);
  expect(await chat(elsewhere.session)).not.toEqual([placeholder]);
});

test("picked, reworded and squashed messages keep their values", async () => {
  const { session } = await here.start();
  const input = { command: `curl -d '${JSON.stringify({ password: `a\\${password}` })}'` };
  await say(session, "first");
  await say(session, `one ${token}`);
  await say(session, "two");
  await session.append({ role: "assistant", content: [text(`three ${stripe}`), call("1", "bash", input)] });
  await session.append({ role: "tool", content: [result("1", token)] });
  const placeholders = JSON.stringify(await session.context()).match(new RegExp(PLACEHOLDER, "g")) ?? [];
  const { plan } = await session.plan({ from: "HEAD~4" });
  const steps = ["pick $1", "squash $1", `reword $1 ${placeholders[1]} not ${placeholders[0]}`];
  await session.rebase({ plan: plan.replace(/^pick (\w+).*/gm, (_, id) => steps.shift()?.replace("$1", id) ?? "") });
  expect((await whole(session)).slice(1)).toEqual([
    [text(`one ${token}\n\ntwo`)],
    [text(`${stripe} not ${placeholders[0]}`), call("1", "bash", input)],
    [result("1", token)],
  ]);
  expect(leaks(JSON.stringify(await session.context()), [token, stripe, password])).toEqual([]);
});

test("signed thinking is left out from the first placeholder on, and every context stays valid", async () => {
  const a = await host(here);
  for (const prompt of ["plain", `with ${token}`, "plain again"]) {
    await say(a.session, prompt);
    const signature = signatureAfter(await a.session.context({ format: "anthropic", secrets: true }), prompt[0] ?? "");
    const thought = { type: "thinking" as const, text: prompt[0] ?? "", signature };
    await a.session.append({ role: "assistant", content: [thought, text("yes")] });
  }
  await say(a.session, "next");
  const b = await guest(there, a.invite);
  const views = [
    [a, true, 3],
    [a, false, 1],
    [b, true, 1],
  ] as const;
  for (const [{ session }, secrets, thoughts] of views) {
    for (const format of MODEL_FORMATS)
      expect(faultsOf(format, await session.context({ format, secrets }))).toEqual([]);
    const context = JSON.stringify(await session.context({ format: "anthropic", secrets }));
    expect(context.match(/"signature"/g)).toHaveLength(thoughts);
  }
});

test("the commands show placeholders unless asked, and export puts values back unless asked", async () => {
  const { dir: cwd } = await here.start();
  const run = (...args: string[]) => here.run(args, { cwd });
  expect((await run("append", "--role", "user", `use ${token}`)).stderr).toContain("was replaced by a placeholder");
  const printed = async (...args: string[]) => (await run(...args)).stdout;
  const written = async (...args: string[]) => {
    const file = join(here.folder(), "chat.json");
    await run("materialize", "HEAD", here.folder(), "--context", file, ...args);
    return readFileSync(file, "utf8");
  };
  const pi = ["export", "--format", "pi"];
  const hidden = [printed("context"), printed("show"), printed(...pi, "--no-secrets"), written()];
  const shown = [printed("context", "--secrets"), printed("show", "--secrets"), printed(...pi), written("--secrets")];
  for (const output of await Promise.all(hidden))
    expect([PLACEHOLDER.test(output), output.includes(token)]).toEqual([true, false]);
  for (const output of await Promise.all(shown)) expect(output).toContain(`use ${token}`);
  expect(await printed("status")).toMatch(/Secrets replaced.*\n +github-token: 1/);
});

test("values outlive a crash, and go with their session", async () => {
  const home = new TestHome();
  const { session, id } = await home.start();
  const values = Array.from({ length: 200 }, (_, index) => noise(`${index}`, 40));
  const lines = values.map((value) => `API_KEY=${value}`);
  for (let times = 0; times < 2; times++) await say(session, lines.join("\n"));
  await home.kill();
  const client = await home.connect();
  expect((await client.verify({ rebuild: true })).problems).toEqual([]);
  expect((await whole(client.session(id)))[0]).toEqual([text(lines.join("\n"))]);
  await client.removeSession(id);
  expect(leaks((await heldBy(home)).files, values)).toEqual([]);
});
