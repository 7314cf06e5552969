import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { anthropic } from "../model/anthropic.ts";
import type { HookedDriver } from "../real/hooked.ts";
import { installed } from "../real/installed.ts";
import { Headless } from "./headless.ts";

const PACKAGE = "@anthropic-ai/claude-code";
const FLAGS = [
  "--permission-mode",
  "acceptEdits",
  "--allowedTools",
  "Bash",
  "--output-format",
  "stream-json",
  "--verbose",
];

export const claudeCodeDriver: HookedDriver = {
  agent: "claude-code",
  api: anthropic,
  install: () => JSON.parse(readFileSync(join(installed(PACKAGE), PACKAGE, "package.json"), "utf8")).version,
  write: (dir, path, content) => ({ name: "Write", input: { file_path: join(dir, path), content } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
  fork: () => ["claude", "--continue", "--fork-session"],
  mcp([command, ...args]) {
    const [name, config] = ["mcp__files__touch", JSON.stringify({ mcpServers: { files: { command, args } } })];
    return { command: ["claude", "--mcp-config", config, "--allowedTools", name], call: { name, input: {} } };
  },
  async prepare(home, dir, model) {
    const program = join(installed(PACKAGE), `${PACKAGE}-${process.platform}-${process.arch}`, "claude");
    const env = {
      HOME: home.env.HOME,
      PATH: `${dirname(program)}:/usr/bin:/bin`,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    };
    const claude = new Headless(program, dir, env);
    return {
      env,
      interrupt: () => claude.interrupt(),
      prompt(text, conversation) {
        const which = conversation === "latest" ? ["--continue"] : (conversation?.slice(1) ?? []);
        return claude.run(["-p", text, ...FLAGS, ...which]);
      },
    };
  },
};
