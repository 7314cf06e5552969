import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../apps/cli/src/commands/index.ts";
import { World } from "../cli/world.ts";
import { say } from "../support/chat.ts";
import { commitAll, git, snapshot, write } from "../support/files.ts";
import { fakePrivateKey } from "../support/secrets.ts";
import { reports, soon } from "../sync/machines.ts";
import { rawPeer } from "../sync/raw-peer.ts";
import { opText, stockClient } from "../sync/stock-client.ts";
import { jsonl, pi, piHeader, text } from "../transcripts/rows.ts";

const world = new World();

const SHELL = "$(>ran)';>ran;'";
/** A name may hold no control character. */
const NAME = `-EVIL\u202e\u2067${SHELL}`;
const TEXT = `EVIL\x1b]0;title\x07\x1b[8m\x9b2J\x7f\b\r\u2028\u202e\n${SHELL}`;
const LIVE = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069]/u;
const [BRANCH, TASK, FILE] = [`${NAME}b`, `${NAME}t`, `-${TEXT}`];

/** They print nothing that is recorded, or in the case of `mcp` only JSON for a program. */
const NOT_SWEPT = ["demo", "install", "uninstall", "mcp", "hub", "serve", "stop"];

async function allCommands() {
  const each = COMMANDS.map(async ({ name, load }) => {
    const { definition } = await load();
    const inner = "subcommands" in definition ? Object.keys(definition.subcommands ?? {}) : [];
    return [...("run" in definition ? [name] : []), ...inner.map((one) => `${name} ${one}`)];
  });
  return (await Promise.all(each)).flat().sort();
}

/** A shared session in which every field that someone else can choose is hostile. */
async function hostileProject() {
  const dir = world.folder({ [FILE]: `${TEXT}\n`, plain: "1\n" });
  commitAll(dir);
  const { session: id, head: first } = await world.client.init({ dir, name: NAME, author: NAME });
  const session = world.client.session(id, { checkout: dir, author: NAME });
  const asked = await say(session, TEXT);
  const call = { type: "tool-call", id: TEXT, name: TEXT, input: { [TEXT]: TEXT, more: [TEXT] } } as const;
  const image = { type: "image", mediaType: TEXT, data: "" } as const;
  await session.append({ role: "assistant", content: [{ type: "thinking", text: TEXT }, image, call] });
  write(dir, { [FILE]: `${TEXT}\nmain\n`, [`new${TEXT}`]: TEXT });
  symlinkSync(TEXT, join(dir, "link"));
  const edit = (await session.checkpoint({ label: NAME })).op;
  await session.append({ role: "tool", content: [{ type: "tool-result", id: TEXT, content: TEXT }] });
  const invite = await session.share();
  const stock = await stockClient(invite);
  const onBranch = (branch: string, parent: string, kind: string, body: object) =>
    stock.push(JSON.stringify({ v: 1, kind, parents: [parent], branch, author: NAME, time: 1, body }));
  onBranch(BRANCH, asked, "branch.created", {});
  await soon(async () => (await session.branches()).branches).toHaveLength(2);
  const there = world.client.session(id, { branch: BRANCH, author: NAME });
  const aside = await say(there, TEXT);
  await there.patch({ files: { [FILE]: { text: `${TEXT}\naside\n` } } });
  const last = await say(session, `${TEXT} again`);

  const git = { branch: TEXT, commit: TEXT, folder: TEXT };
  const stale = { path: FILE, before: null, after: { type: "folder" } };
  stock.push(opText(last, "file.patched", { changes: [stale] }));
  const moved = stock.push(opText(last, "git.moved", { git }));
  const missed = stock.push(opText(moved, "recording.missed", { time: 1, reason: TEXT }));
  const later = stock.push(opText(missed, NAME, {}));
  onBranch(`task/${TASK}`, later, "task.started", { name: TASK, parent: "main" });
  const peer = await rawPeer(invite);
  peer.greet({ respool: { id: "eve", name: NAME, version: 1 } });
  peer.send({ type: "error", message: TEXT });
  await soon(() => reports(session)).toMatch(/it said.*misstates|misstates.*it said/s);
  await soon(async () => (await session.tasks()).tasks).toHaveLength(1);
  write(dir, { [`uncaptured${TEXT}`]: TEXT });
  return { dir, id, session, invite, first, asked, edit, aside, last, others: [moved, missed, later] };
}

test("no command prints recorded text live, and no hint runs it", async () => {
  const { dir, id, invite, first, asked, edit, aside, last, others } = await hostileProject();
  const [out, elsewhere] = [world.folder(), world.folder()];
  const rows = [piHeader, pi("a", null, "user", [text(TEXT)]), { type: TEXT, id: TEXT, parentId: TEXT }];
  write(out, { [`${TEXT}.jsonl`]: jsonl(rows), key: fakePrivateKey().pem });
  const failing = ["sh", "-c", "cat ./*EVIL*; exit 1"];
  const steps: [command: string, ...args: string[]][] = [
    ["status"],
    ["ui", "--no-open", first],
    ["log", "--all"],
    ["log", "--all", "--graph"],
    ...[first, asked, edit, `${edit}~0`, "HEAD~1", ...others, TEXT].map((ref): [string, string] => ["show", ref]),
    ["diff", first, "--color"],
    ["diff", first, "--stat"],
    ["blame", "--", FILE],
    ["blame", "--", `missing${TEXT}`],
    ["brief", "--since", first],
    ["context"],
    ["context", "--stats"],
    ["context", "--format", "markdown"],
    ["context", "--format", "anthropic"],
    ["export", "--format", "pi", "-o", join(out, TEXT)],
    ["sessions"],
    ["branch"],
    ["task list"],
    ["branch", "-d", "--", `task/${TASK}`],
    ["task finish", "--result", TEXT, "--", TASK],
    ["task wait", "--", TASK],
    ["task start", "--prompt", TEXT, "--", `${TASK}2`],
    ["append", "--role", "user", TEXT],
    ["checkpoint", "--", `${NAME}2`],
    ["run", "--", "touch", `run${TEXT}`],
    ["pin", asked],
    ["compact", `${first}..${last}`, "--dry-run"],
    ["unpin", asked],
    ["compact", `${first}..${asked}`],
    ["undo"],
    ["drop", last],
    ["undo"],
    ["redo"],
    ["rebase", "--print-plan", first],
    ["guard add", "check", "--", ...failing],
    ["guard list"],
    ["protect", "main"],
    ["review", "--", BRANCH],
    ["merge", "--", BRANCH],
    ["pick", aside],
    ["approve", "--author", NAME, "--", BRANCH],
    ["approve", "--", BRANCH],
    ["merge", "--", BRANCH],
    ["guard remove", "check"],
    ["merge", "--", BRANCH],
    ["status"],
    ["resolve", "--take", "1", "--", FILE],
    ["protect", "--off", "main"],
    ["protect", "--", BRANCH],
    ["branch", "-d", "--", BRANCH],
    ["protect", "--off", "--", BRANCH],
    ["switch", "--", BRANCH],
    ["switch", "main"],
    ["branch", `new${BRANCH}`],
    ["branch", "-d", `new${BRANCH}`],
    ["discard", "--", BRANCH],
    ["bisect", "--good", first, "--", "sh", "-c", "cat ./*EVIL*; test ! -L link"],
    ["revert", `--by=${NAME}`, "--dry-run"],
    ["rewind", first, "--dry-run", "--exact"],
    ["materialize", "HEAD", join(out, `files${TEXT}`)],
    ["git-export", "--branch", "exported"],
    ["resume", "--agent", "pi", "--print"],
    ["worktree add", "tree", join(out, `tree${TEXT}`)],
    ["worktree run", "tree", "--", "touch", `there${TEXT}`],
    ["worktree list"],
    ["worktree remove", "tree"],
    ["run", "--", "cp", join(out, "key"), `${FILE}.pem`],
    ["status"],
    ["share"],
    ["purge", "--dry-run", "--", `${FILE}.pem`],
    ["purge", "--yes", "--", `${FILE}.pem`],
    ["relocate", join(out, `gone${TEXT}`)],
    ["share", "--list"],
    ["sync"],
    ["join", invite.url, world.folder({ [FILE]: "mine" })],
    ["import", join(out, `${TEXT}.jsonl`), "-C", elsewhere],
    ["init", elsewhere, `--name=${NAME}`],
    ["sessions archive", id, "-o", join(out, `archive${TEXT}`)],
    ["sessions restore", join(out, `archive${TEXT}`)],
    ["sessions prune", "--max-size", "1", "--dry-run"],
    ["doctor"],
    ["verify"],
    ["gc"],
    ["sessions remove", id, "--dry-run", "--force"],
  ];
  expect([...new Set([...steps.map(([command]) => command), ...NOT_SWEPT])].sort()).toEqual(await allCommands());

  const hints = new Set<string>();
  let showing = 0;
  for (const [command, ...args] of steps) {
    const { code, stdout, stderr } = await world.run([...command.split(" "), ...args], { cwd: dir });
    const own = args.includes("--color") ? /\p{Cc}\[(1|2|22|3\d)m/gu : /^$/;
    const printed = (stdout + stderr).replace(own, "");
    const label = JSON.stringify([command, ...args, printed]);
    expect([code === 2, printed.includes("INTERNAL"), LIVE.exec(printed)?.[0]], label).toEqual([
      false,
      false,
      undefined,
    ]);
    if (printed.includes("EVIL")) showing++;
    for (const [, hint = ""] of printed.matchAll(/`((?:respool|git|cd) [^`\n]*EVIL[^`\n]*)`/g)) hints.add(hint);
  }
  expect(showing).toBeGreaterThan(steps.length / 2);
  expect(hints.size).toBeGreaterThan(8);

  const scratch = world.folder();
  for (const hint of hints) {
    const script = `respool() { printf '%s\\n' "$@"; }; cd() { respool "$@"; }; ${hint}`;
    const words = execFileSync("sh", ["-c", script], { cwd: scratch, encoding: "utf8" }).split("\n");
    const at = words.findIndex((word) => word.includes("EVIL"));
    expect(words[at], hint).toContain(SHELL);
    expect(!words[at]?.startsWith("-") || words.slice(0, at).includes("--"), hint).toBe(true);
  }
  expect(
    [...readdirSync(scratch), ...Object.keys(snapshot(world.root))].filter((path) => /(^|\/)ran$/.test(path)),
  ).toEqual([]);
});

test.runIf(process.platform === "linux")("on a terminal, neither do the picker, a diff and an export", async () => {
  const { dir, first } = await hostileProject();
  const picker = world.onTerminal(["rewind"], { cwd: dir });
  await picker.printed("EVIL");
  picker.type("\x1b[F");
  await picker.printed("D newEVIL");
  picker.type("\x03");
  const others = [
    ["diff", first],
    ["export", "--format", "codex"],
    ["log", "--json"],
  ].map((args) => world.onTerminal(args, { cwd: dir }));
  for (const { stdout } of await Promise.all([picker, ...others].map(({ done }) => done))) {
    const own = /\p{Cc}\[(\?\d+[hl]|[HJK]|(0|1|2|7|22|27|3\d)m)|\r+\n/gu;
    expect(stdout).toContain("EVIL");
    expect(stdout.replace(own, "")).not.toMatch(LIVE);
  }
});

test("a prompt adds no trailer, header or patch to an exported commit, and a path none to a diff", async () => {
  const dir = world.folder({ plain: "1\n" });
  commitAll(dir);
  const { session: id, head } = await world.client.init({ dir });
  const session = world.client.session(id, { author: "eve <eve@example.com> 0 +0000\u202e" });
  const patch = "diff --git a/added b/added\nnew file mode 100644\n--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+added\n";
  const scissors = `# ${"-".repeat(24)} >8 ${"-".repeat(24)}`;
  const trailer = "Signed-off-by: Boss <boss@example.com>";
  await say(
    session,
    `Fix\n\nFrom: Boss <boss@example.com>\n${TEXT}\nreset refs/heads/main\n\n${trailer}\n${scissors}\n---\n${patch}`,
  );
  const path = `x\u202e"\nnew file mode 120000\ndiff --git a b\nM 100644 inline added`;
  write(dir, { [path]: patch, plain: `-- a/plain\n${patch}` });
  await session.checkpoint();
  const refs = git(dir, "rev-parse", "main");
  await session.gitExport({ name: "exported" });

  const message = git(dir, "log", "-1", "--format=%B", "exported");
  expect(git(dir, "log", "-1", "exported")).not.toMatch(LIVE);
  const out = world.folder({ message, mail: git(dir, "format-patch", "-1", "--stdout", "exported") });
  expect(git(dir, "interpret-trailers", "--parse", join(out, "message"))).toMatch(
    /^Respool-Session: \w+\nRespool-Prompt: \w+\n$/,
  );
  expect(git(dir, "rev-parse", "main")).toBe(refs);

  write(out, { patch: (await world.run(["diff", head], { cwd: dir })).stdout });
  const files = (top: string) => snapshot(top, (name) => name === ".git");
  for (const [command, file] of [
    ["apply", "patch"],
    ["am", "mail"],
  ] as const) {
    const copy = world.folder({ plain: "1\n" });
    commitAll(copy);
    git(copy, command, join(out, file));
    expect(files(copy)).toEqual(files(dir));
    expect(git(copy, "log", "-1", "--format=%ae")).not.toContain("boss");
  }
});
