import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { readDaemonInfo } from "@respool/client/home";
import { expect, onTestFinished, test } from "vitest";
import { TestHome } from "../../support/home.ts";
import { fakeSecrets } from "../../support/secrets.ts";
import { faultsOf } from "../../support/validator/index.ts";
import type { Driver } from "../driver.ts";
import { scriptedModel } from "../model/scripted-model.ts";
import { opOf, pathsAt, withoutBrief } from "../story.ts";
import { startPi } from "./rpc.ts";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const EXTENSION = ["-e", join(ROOT, "dist/pi.js")];

/** What the extension must do, in any version of Pi. Each test tells a long story, since Pi is slow to start. */
export function piScenarios(driver: Driver) {
  async function setUp({ isCheckout = true } = {}) {
    const home = new TestHome();
    const dir = home.folder({ "keep.txt": "keep\n" });
    const [model, client] = await Promise.all([scriptedModel(driver.api), home.connect()]);
    if (isCheckout) await client.init({ dir });
    const { env } = await driver.prepare(home, dir, model);
    const read = (path: string) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), "utf8") : null);
    return {
      home,
      dir,
      model,
      client,
      env,
      read,
      session: client.session("current", { cwd: dir }),
      /** Which of the files a.txt to z.txt exist. */
      files: () => [..."abcdefghijklmnopqrstuvwxyz"].filter((name) => read(`${name}.txt`) !== null).join(""),
      /** Scripts a turn that writes `<name>.txt`, and gives its prompt. */
      turn(name: string) {
        model.say({ calls: [driver.write(dir, `${name}.txt`, `${name}\n`)] }, { text: `Done ${name}.` });
        return `Prompt ${name}`;
      },
      /** The prompts and answers in the latest request, which must be valid. */
      heard() {
        const messages = JSON.parse(model.heard(), (key, value) => (key === "cache_control" ? undefined : value));
        const blocks = (content: unknown) =>
          typeof content === "string" ? [{ type: "text", text: content }] : content;
        const request = {
          messages: messages.map((one: { content: unknown }) => ({ ...one, content: blocks(one.content) })),
        };
        expect(faultsOf("anthropic", joined(request))).toEqual([]);
        return withoutBrief(model.heard())
          .match(/(Prompt|Done) \w+/g)
          ?.join(", ");
      },
    };
  }

  test("records write, edit and bash turns, and rewinds, navigates, forks and resumes with the files", async () => {
    const { home, dir, model, client, env, session, read, files, turn, heard } = await setUp();
    await home.json(["install", "pi"], { cwd: dir });
    let pi = startPi(dir, env);
    await pi.prompt(turn("a"));
    const edit = { name: "edit", input: { path: "a.txt", edits: [{ oldText: "a", newText: "edited" }] } };
    model.say({ text: "Both.", calls: [edit, driver.write(dir, "b.txt", "b\n")] }, { text: "Done b." });
    await pi.prompt("Prompt b");
    model.say({ calls: [driver.shell("echo c > c.txt; rm keep.txt; exit 3")] }, { text: "Done c \u001b[2J." });
    await pi.prompt("Prompt c");
    expect(await pathsAt(session, await opOf(session, "assistant", "Both."))).toEqual(["a.txt", "keep.txt"]);
    expect(await pathsAt(session, await opOf(session, "assistant", "Done c"))).toEqual(["a.txt", "b.txt", "c.txt"]);
    expect(await pi.command("/respool checkpoint all three")).toMatch(/^Checkpoint/);
    await pi.footer(/^respool: 13 messages · 1 checkpoint$/);

    // The picker shows the files first, and changes nothing if it is left.
    expect(await pi.command("/rewind", "Done c [2J.", null)).not.toContain("\u001b");
    expect(await pi.command("/rewind", "Prompt b", null)).toMatch(
      /~ a\.txt\n {2}- b\.txt\n {2}- c\.txt\n {2}\+ keep\.txt/,
    );
    expect(files()).toBe("abc");
    await pi.command("/rewind", "Prompt b", "Chat and files");
    expect([files(), read("a.txt"), read("keep.txt")]).toEqual(["a", "a\n", "keep\n"]);
    expect(await pi.shown()).not.toContain("Prompt b");
    await pi.command("/rewind undo");
    expect([files(), read("a.txt"), read("keep.txt")]).toEqual(["abc", "edited\n", null]);
    expect(await pi.shown()).toContain("Done c");
    await pi.command("/rewind redo");
    await pi.prompt(turn("d"));
    expect([files(), heard()]).toEqual(["ad", "Prompt a, Done a, Prompt d"]);
    expect(model.heard()).not.toContain("[Respool]");

    // One half at a time. The model is told of files that moved without the chat, also in later requests.
    await pi.command("/rewind", "Done a", "Only the files");
    await pi.prompt(turn("e"));
    expect([files(), heard()]).toEqual(["ae", "Prompt a, Done a, Prompt d, Done d, Prompt e"]);
    expect(model.heard()).toMatch(/Prompt e.*d\.txt\S* no longer exists.*tool_use/);
    await pi.command("/rewind HEAD~4 --only chat");
    await pi.prompt("Prompt quiet");
    expect([files(), heard()]).toEqual(["ae", "Prompt a, Done a, Prompt d, Done d, Prompt quiet"]);

    expect(await pi.command("/rewind nowhere")).toContain("nowhere");
    expect(await pi.command("/rewind HEAD --only both")).toMatch(/files or chat.*\nUsage: \/rewind/);
    expect(await pi.command("/respool constructor")).toContain('no command "constructor"');

    // The tree reaches a branch that was left.
    expect(await pi.command("/go Prompt c")).toContain("Navigated");
    expect([files(), read("a.txt")]).toEqual(["ab", "edited\n"]);
    await pi.prompt(turn("f"));
    expect(heard()).toBe("Prompt a, Done a, Prompt b, Done b, Prompt f");

    // Another session's work is taken back only if the user agrees.
    const mine = client.session((await session.status()).session);
    const other = client.session((await client.init({ dir })).session, { author: "ada" });
    await other.patch({ files: { "o.txt": { text: "ada's\n" } } });
    expect(await pi.command("/go Done a", "Cancel")).toMatch(/o\.txt by ada.*Cancelled/s);
    expect([files(), await pi.shown()]).toEqual(["abfo", expect.stringContaining("Done f")]);
    await pi.command("/go Done a", "own work");
    expect(files()).toBe("ao");
    await pi.command("/go Done b", "all the same");
    expect(files()).toBe("ab");

    await pi.command("/respool tree off");
    await pi.command("/go Done a");
    expect(files()).toBe("ab");

    // A new process has the place in the tree, the setting and the ties.
    const { sessionFile } = await pi.send({ type: "get_state" });
    await pi.quit();
    expect(readFileSync(String(sessionFile), "utf8")).toContain(await opOf(mine, "assistant", "Done a"));
    pi = startPi(dir, env, ["--session", String(sessionFile)]);
    await pi.prompt(turn("g"));
    expect([files(), heard()]).toEqual(["abg", "Prompt a, Done a, Prompt g"]);
    await pi.footer(/tree off/);
    await pi.command("/respool tree on");
    await pi.command("/go Done c");
    expect([files(), read("keep.txt")]).toEqual(["abc", null]);

    // A fork has a session of its own, in which the earlier messages have their files.
    await pi.fork("Prompt c");
    expect([files(), read("keep.txt")]).toEqual(["ab", "keep\n"]);
    await pi.prompt(turn("h"));
    expect(heard()).toBe("Prompt a, Done a, Prompt b, Done b, Prompt h");
    expect((await session.status()).session).not.toBe(mine.id);
    expect(await opOf(mine, "assistant", "Done c")).toBeDefined();
    await pi.command("/go Done a");
    expect([files(), read("a.txt")]).toEqual(["a", "a\n"]);

    // `respool resume` makes a session whose entries are tied from the start.
    const { command } = await home.json(["resume", await opOfRewound("Done h"), "--agent", "pi"], { cwd: dir, env });
    await pi.send({ type: "switch_session", sessionPath: command.at(-1) });
    await pi.prompt(turn("i"));
    expect([files(), heard()]).toEqual(["abhi", "Prompt a, Done a, Prompt b, Done b, Prompt h, Done h, Prompt i"]);
    await pi.command("/go Prompt h");
    expect(files()).toBe("ab");

    // So does one that Pi had compacted, also for the entries behind its summary.
    await pi.send({ type: "new_session" });
    for (const name of "jk") await pi.prompt(turn(name));
    await pi.send({ type: "compact" });
    await pi.prompt(turn("l"));
    const before = heard();
    const compacted = await home.json(["resume", "--agent", "pi"], { cwd: dir, env });
    await pi.send({ type: "switch_session", sessionPath: compacted.command.at(-1) });
    expect(await pi.prompt(turn("m"))).toMatch(/^\[Respool\] This session was resumed.*End of the brief\.$/s);
    expect(model.heard().match(/compacted into|An aside/g)?.[0]).toBe("compacted into");
    expect(heard()).toBe(`${before}, Done l, Prompt m`);
    await pi.command("/go Done j");
    expect(files()).toBe("abj");

    async function opOfRewound(text: string) {
      return (await session.log({ all: true })).ops.find(({ preview }) => preview?.includes(text))?.id ?? "";
    }
  });

  test("takes its context from the log: rewinds over HTTP, compaction, merges and a shared session", async () => {
    const { dir, model, client, env, session, read, files, turn, heard } = await setUp();
    const pi = startPi(dir, env, EXTENSION);
    for (const name of "ab") await pi.prompt(turn(name));
    const { session: id } = await session.status();
    const ada = client.session(id, { author: "ada" });

    await ada.rewind({ to: await opOf(session, "assistant", "Done a") });
    expect(await pi.prompt(turn("c"))).toContain("without 4 messages");
    expect([files(), heard()]).toEqual(["ac", "Prompt a, Done a, Prompt c"]);
    expect(model.heard()).not.toContain("b.txt");

    // A rewind inside a turn leaves a result without its call.
    model.say({ calls: [driver.shell("touch started; until [ -e stop ]; do sleep 0.02; done; rm started stop")] });
    model.say({ calls: [driver.shell("true")] }, { text: "Done slow." });
    const slow = pi.prompt("Prompt slow");
    await expect.poll(() => read("started"), { timeout: 30_000 }).toBe("");
    await ada.rewind({ to: await opOf(session, "assistant", "Done c"), only: "chat" });
    writeFileSync(join(dir, "stop"), "");
    await slow;
    expect(heard()).toBe("Prompt a, Done a, Prompt c, Done c");
    await ada.rewind({ to: await opOf(session, "assistant", "Done c") });

    // A switch that Pi gives up after the files have moved is undone.
    await pi.command("/veto on");
    await pi.command("/go Done a");
    await pi.command("/veto off");
    expect(await pi.prompt(turn("d"))).toContain("undone its rewind");
    expect([files(), heard()]).toEqual(["acd", "Prompt a, Done a, Prompt c, Done c, Prompt d"]);

    // Pi's own summary covers only what still holds, and the ties outlive it.
    await pi.send({ type: "compact" });
    expect(JSON.stringify(model.asides)).toMatch(/Prompt a.*Prompt c/);
    expect(JSON.stringify(model.asides)).not.toMatch(/Prompt b|b\.txt|Prompt slow/);
    await pi.prompt(turn("e"));
    expect(heard()).toMatch(/^(Prompt d, )?Done d, Prompt e$/);
    expect(model.heard()).toMatch(/An aside\..*a\.txt/);
    expect(model.heard()).not.toContain("b.txt");
    await pi.command("/go Done c");
    await pi.prompt(turn("f"));
    expect([files(), heard()]).toEqual(["acf", "Prompt a, Done a, Prompt c, Done c, Prompt f"]);

    // A fork does not bring back what was taken back.
    await pi.fork("Prompt f");
    await pi.prompt(turn("g"));
    expect([files(), heard()]).toEqual(["acg", "Prompt a, Done a, Prompt c, Done c, Prompt g"]);

    expect(await pi.command('/respool compact HEAD~8..HEAD~4 --summary "Made the third file"')).toContain("4 messages");
    const { "github-token": own, "stripe-key": others } = fakeSecrets();
    await ada.branch({ name: "idea" });
    await ada.append({ branch: "idea", role: "assistant", content: `Done idea. ${others}` });
    await ada.patch({ branch: "idea", files: { "i.txt": { text: "idea\n" } } });
    expect(await pi.command("/respool merge idea")).toContain("+ i.txt");
    await pi.prompt(`${turn("h")} ${own}`);
    // The model sees the secrets that the log has placeholders for, in Pi's own messages and in others from this home.
    const logged = JSON.stringify(await session.context());
    for (const secret of [own, others])
      expect([model.heard().includes(secret), logged.includes(secret)]).toEqual([true, false]);
    expect([files(), heard()]).toEqual(["acghi", "Prompt a, Done a, Prompt g, Done g, Done idea, Prompt h"]);
    expect(model.heard()).toMatch(/Done a.*Made the third file.*Prompt g.*\[ada\] Done idea/);

    // Another machine joins, talks, finishes a task, and edits a file that Pi edits too.
    const url = /'(http\S+)'/.exec(await pi.command("/respool share"))?.[1] ?? "";
    const far = new TestHome();
    const [farDir, farClient] = [far.folder(), await far.connect()];
    const bob = farClient.session((await farClient.join({ url, dir: farDir })).session, { author: "bob" });
    await bob.sync({ pause: true });
    await bob.patch({ files: { "a.txt": { text: "bob's\n" } } });
    await bob.append({ role: "assistant", content: [{ type: "tool-call", id: "x", name: "grep", input: "prices" }] });
    await bob.append({ role: "tool", content: [{ type: "tool-result", id: "x", content: "Done grep" }] });
    await bob.startTask({ name: "tests" });
    await bob.finishTask("tests", { result: "Done tests" });
    model.say({ calls: [driver.write(dir, "a.txt", "pi's\n")] }, { text: "Done again." });
    await pi.prompt("Prompt again");
    await bob.sync();
    await pi.footer(/1 peer · 1 conflict/);
    await pi.prompt("Prompt last");
    expect(heard()).toMatch(/Done grep, Done tests.*Prompt last$/);
    expect(model.heard()).toMatch(/\[bob\] Called grep.*Prompt last.*conflicts.*a\.txt/);
    expect(read("a.txt")).toContain("<<<<<<<");
    expect(await pi.command("/respool status")).toMatch(/Conflict: a\.txt\nShared, with 1 peer/);

    await pi.fork(`Prompt h ${own}`);
    await pi.prompt("Prompt forked");
    expect([files(), read("a.txt")]).toEqual(["acgi", "a\n"]);
    expect(heard()).toBe("Prompt a, Done a, Prompt g, Done g, Done idea, Prompt forked");
  });

  test("is off outside a checkout, records once when loaded twice, and outlives its daemon", async () => {
    const { home, dir, model, env, files, turn, heard, session } = await setUp({ isCheckout: false });
    const copy = join(home.root, "package");
    for (const name of ["package.json", "dist"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
    await print(dir, env, ["install", copy]);
    const pi = startPi(dir, { ...env, RESPOOL_WAIT: "2500" }, EXTENSION);
    await pi.prompt(turn("a"));
    expect(pi.said()).toBe("Respool is off: this folder is no checkout. `/respool init` turns it on.");
    expect(await pi.command("/rewind")).toContain("/respool init");

    expect(await pi.command("/respool init")).toContain(`now records ${dir}`);
    await pi.prompt(turn("b"));
    await pi.send({ type: "bash", command: "echo s > s.txt" });
    await pi.prompt(turn("c"));
    expect((await session.status()).messages).toBe(13);
    expect(await pathsAt(session, await opOf(session, "user", "echo s"))).toContain("s.txt");
    await pi.command("/go Prompt b");
    expect(files()).toBe("a");

    // A stalled daemon costs a bounded wait and one warning, and navigation is cancelled.
    const pid = readDaemonInfo(home.home)?.pid ?? Number.NaN;
    process.kill(pid, "SIGSTOP");
    const wake = () => void (readDaemonInfo(home.home)?.pid === pid && process.kill(pid, "SIGCONT"));
    onTestFinished(wake);
    model.say({ text: "Done stalled." });
    expect((await pi.prompt("Prompt stalled")).match(/not recording/g)).toHaveLength(1);
    expect(heard()).toBe("Prompt a, Done a, Prompt stalled");
    expect(await pi.command("/go Done c")).toMatch(/tree off.*Cancelled/s);
    await pi.footer(/not recording/);

    // One that is dead and cannot start stops no tool.
    const damage = join(home.home, "config.json");
    writeFileSync(damage, "{");
    process.kill(pid, "SIGKILL");
    await home.ended(pid);
    await pi.prompt(turn("d"));
    expect(files()).toBe("ad");

    rmSync(damage);
    await home.connect();
    await pi.prompt(turn("e"));
    expect(heard()).toBe("Prompt a, Done a, Prompt stalled, Done stalled, Prompt d, Done d, Prompt e");
    const { ops } = await (await home.connect()).session("current", { cwd: dir }).log();
    expect(ops.map(({ kind }) => kind)).toContain("recording.missed");
    await pi.command("/go Prompt e");
    expect(files()).toBe("ad");

    // The package alone is enough.
    await pi.quit();
    const { stderr } = await print(dir, env, ["--continue", "--print", `/rewind ${ops[0]?.id}`]);
    expect([stderr, files()]).toEqual([expect.stringContaining("Rewound chat and files"), "ade"]);
  });
}

function print(cwd: string, env: Record<string, string>, args: string[]) {
  const running = promisify(execFile)("pi", args, { cwd, env });
  running.child.stdin?.end();
  return running;
}

/** The API joins neighbours of one role, and the validator expects that to have been done. */
function joined({ messages }: { messages: { role: string; content: unknown[] }[] }) {
  const result: typeof messages = [];
  for (const { role, content } of messages) {
    const last = result.at(-1);
    if (last?.role === role) last.content.push(...content);
    else result.push({ role, content });
  }
  return { messages: result };
}
