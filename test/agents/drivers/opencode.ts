import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { write } from "../../support/files.ts";
import type { TestHome } from "../../support/home.ts";
import type { Driver } from "../driver.ts";
import { anthropic } from "../model/anthropic.ts";
import { installed } from "../real/installed.ts";

const PACKAGE = "opencode-ai";

/** OpenCode installs a package for plugin authors in each folder of settings, unless it seems to be there. */
const NOTHING_TO_INSTALL = {
  ".gitignore": "node_modules\npackage-lock.json\n.gitignore\n",
  "node_modules/.keep": "",
  "package-lock.json": JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
};

/** Sets keys of the test user's own OpenCode settings. */
export function configureOpenCode(home: TestHome, settings: object): void {
  const file = join(home.env.HOME, ".config/opencode/opencode.json");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify({ ...(existsSync(file) && JSON.parse(readFileSync(file, "utf8"))), ...settings }));
}

/** Runs the test's own OpenCode to its end. */
export async function runOpenCode(args: string[], cwd: string, env: Record<string, string>) {
  const running = promisify(execFile)("opencode", args, { cwd, env });
  running.child.stdin?.end();
  onTestFinished(() => void running.child.kill("SIGKILL"));
  return running;
}

export const openCodeDriver: Driver = {
  agent: "opencode",
  api: anthropic,
  install: () => JSON.parse(readFileSync(join(installed(PACKAGE), PACKAGE, "package.json"), "utf8")).version,
  write: (dir, path, content) => ({ name: "write", input: { filePath: join(dir, path), content } }),
  shell: (command) => ({ name: "bash", input: { command, description: "A command" } }),
  async prepare(home, dir, model) {
    configureOpenCode(home, {
      model: "anthropic/m1",
      small_model: "anthropic/m1",
      enabled_providers: ["anthropic"],
      provider: {
        anthropic: {
          options: { baseURL: `${model.url}/v1`, apiKey: "dummy" },
          models: { m1: { limit: { context: 200_000, output: 8000 } } },
        },
      },
      permission: "allow",
      autoupdate: false,
    });
    for (const folder of [join(home.env.HOME, ".config/opencode"), join(dir, ".opencode")])
      if (existsSync(folder)) write(folder, NOTHING_TO_INSTALL);
    // The package's own launcher is put in place by an install script, which is not run.
    const bin = join(installed(PACKAGE), `opencode-${process.platform}-${process.arch}`, "bin");
    const env = {
      ...home.env,
      PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      TMPDIR: home.root,
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    };
    return {
      env,
      async prompt(text, conversation) {
        const which = Array.isArray(conversation) ? conversation.slice(1) : conversation ? ["--continue"] : [];
        // A message in one argument would reach the model in quotes.
        const { stdout, stderr } = await runOpenCode(["run", ...which, ...text.split(" ")], dir, env);
        return { output: stdout + stderr };
      },
    };
  },
};
