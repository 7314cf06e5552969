import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import type { TestHome } from "../../support/home.ts";
import type { Driver } from "../driver.ts";
import { gemini } from "../model/gemini.ts";
import { installed } from "../real/installed.ts";

const PACKAGE = "@google/gemini-cli";

/** Sets keys of the test user's own Gemini settings. */
export function configureGemini(home: TestHome, settings: object): void {
  const file = join(home.env.HOME, ".gemini/settings.json");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify({ ...(existsSync(file) && JSON.parse(readFileSync(file, "utf8"))), ...settings }));
}

export const geminiDriver: Driver = {
  agent: "gemini",
  api: gemini,
  install: () => JSON.parse(readFileSync(join(installed(PACKAGE), PACKAGE, "package.json"), "utf8")).version,
  write: (dir, path, content) => ({ name: "write_file", input: { file_path: join(dir, path), content } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  async prepare(home, dir, model) {
    configureGemini(home, {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      tools: { useRipgrep: false },
    });
    writeFileSync(join(home.env.HOME, ".gemini/trustedFolders.json"), JSON.stringify({ [dir]: "TRUST_FOLDER" }));
    const env = {
      ...home.env,
      PATH: [join(installed(PACKAGE), ".bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: model.url,
      GEMINI_CLI_NO_RELAUNCH: "true",
    };
    return {
      env,
      async prompt(text, conversation) {
        const [program = "", ...args] = Array.isArray(conversation)
          ? conversation
          : ["gemini", ...(conversation ? ["--resume", "latest"] : [])];
        const flags = ["--approval-mode", "yolo", "-m", "gemini-2.5-flash", "-p", text];
        const running = promisify(execFile)(program, [...args, ...flags], { cwd: dir, env });
        running.child.stdin?.end();
        onTestFinished(() => void running.child.kill("SIGKILL"));
        const { stdout, stderr } = await running;
        return { output: stdout + stderr };
      },
    };
  },
};
