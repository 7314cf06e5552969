import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { responses } from "../model/responses.ts";
import type { HookedDriver } from "../real/hooked.ts";
import { installed } from "../real/installed.ts";
import { Headless } from "./headless.ts";

const PACKAGE = "@openai/codex";

/**
 * `settings` are more lines for the top of config.toml. A user who is not `trusting` has not looked at the hooks.
 * `onScreen` starts conversations as the terminal interface does.
 */
export function codexDriverWith({
  modelName = "gpt-5.5",
  settings = "",
  trusting = true,
  onScreen = false,
} = {}): HookedDriver {
  return {
    agent: "codex",
    api: responses,
    install: () => JSON.parse(readFileSync(join(installed(PACKAGE), PACKAGE, "package.json"), "utf8")).version,
    write(_, path, text) {
      const lines = text.trimEnd().replace(/^/gm, "+");
      return { name: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch` };
    },
    shell: (cmd) => ({ name: "exec_command", input: { cmd, login: false } }),
    fork: (id) => ["codex", "fork", id],
    mcp([command, ...args]) {
      const server = `{ command = ${JSON.stringify(command)}, args = ${JSON.stringify(args)}, required = true }`;
      return { command: ["codex", "-c", `mcp_servers.files=${server}`], call: { name: "mcp__files.touch", input: {} } };
    },
    async prepare(home, dir, model) {
      const vendor = join(installed(PACKAGE), `${PACKAGE}-${process.platform}-${process.arch}`, "vendor");
      const program = join(vendor, readdirSync(vendor)[0] ?? "", "bin/codex");
      const env = { HOME: home.env.HOME, PATH: `${dirname(program)}:/usr/bin:/bin`, SCRIPTED_KEY: "dummy" };
      const config = join(env.HOME, ".codex/config.toml");
      mkdirSync(dirname(config), { recursive: true });
      writeFileSync(config, configFor(model.url, dir, `model = "${modelName}"\n${settings}`));
      const codex = new Headless(program, dir, env);
      for (const { key, currentHash } of trusting ? await hooksListedBy(codex) : [])
        appendFileSync(config, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
      return {
        env,
        interrupt: () => codex.interrupt(),
        prompt(text, conversation) {
          if (onScreen && !conversation) return promptOnScreen(codex, text);
          const which = conversation === "latest" ? ["resume", "--last"] : (conversation?.slice(1) ?? []);
          return codex.run(["exec", "--skip-git-repo-check", ...which, text]);
        },
      };
    },
  };
}

export const codexDriver = codexDriverWith();

function configFor(url: string, dir: string, settings: string) {
  return `${settings}
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[projects.${JSON.stringify(dir)}]
trust_level = "trusted"
`;
}

/** What `/hooks` would show, from Codex itself. */
function hooksListedBy(codex: Headless): Promise<{ key: string; currentHash: string }[]> {
  return withServer(codex, async ({ ask }) => (await ask("hooks/list", { cwds: [codex.cwd] })).data[0].hooks);
}

/** Runs one prompt, and gives all that Codex sent its screen. `codex exec` leaves out what hooks say. */
function promptOnScreen(codex: Headless, text: string) {
  return withServer(codex, async ({ ask, until, lines }) => {
    const { thread } = await ask("thread/start", { cwd: codex.cwd });
    await ask("turn/start", { threadId: thread.id, input: [{ type: "text", text }] });
    await until(({ method }) => method === "turn/completed");
    return { output: lines.join("\n") };
  });
}

/** Talks to Codex as its own screen does. */
async function withServer<T>({ program, cwd, env }: Headless, task: (talk: ReturnType<typeof talkTo>) => Promise<T>) {
  const server = spawn(program, ["app-server"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  const ended = once(server, "exit");
  try {
    const talk = talkTo(server.stdin, server.stdout);
    await talk.ask("initialize", { clientInfo: { name: "test", version: "0" } });
    return await task(talk);
  } finally {
    server.stdin.end();
    await ended;
  }
}

function talkTo(input: Writable, output: Readable) {
  const [incoming, lines] = [createInterface(output)[Symbol.asyncIterator](), [] as string[]];
  const until = async (isIt: (message: { id?: string; method?: string }) => boolean) => {
    for (let next = await incoming.next(); !next.done; next = await incoming.next()) {
      lines.push(next.value);
      const message = JSON.parse(next.value);
      if (isIt(message)) return message;
    }
    throw new Error(`Codex has ended: ${lines.join("\n").slice(-3000)}`);
  };
  const ask = async (method: string, params: object) => {
    input.write(`${JSON.stringify({ id: method, method, params })}\n`);
    const { result, error } = await until(({ id }) => id === method);
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  };
  return { ask, until, lines };
}
