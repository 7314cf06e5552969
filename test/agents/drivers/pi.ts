import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { shellLine } from "@respool/model/shell-line";
import { onTestFinished } from "vitest";
import type { Driver } from "../driver.ts";
import { anthropic } from "../model/anthropic.ts";
import { installed } from "../real/installed.ts";

const PACKAGE = "@earendil-works/pi-coding-agent";
const OWN_MODULES = fileURLToPath(new URL("../../../node_modules", import.meta.url));

/** A version from npm, or with none the one that this project depends on. */
export function piDriver(version?: string): Driver {
  const locate = () => {
    const modules = version ? installed(PACKAGE, version) : OWN_MODULES;
    const manifest = JSON.parse(readFileSync(join(modules, PACKAGE, "package.json"), "utf8"));
    const node = nodeFor(/\d+\.\d+/.exec(manifest.engines.node)?.[0] ?? "20.0", dirname(modules));
    return { version: manifest.version as string, command: [node, join(modules, PACKAGE, manifest.bin.pi)] };
  };
  return {
    agent: "pi",
    api: anthropic,
    install: () => locate().version,
    write: (_dir, path, content) => ({ name: "write", input: { path, content } }),
    shell: (command) => ({ name: "bash", input: { command } }),
    async prepare(home, dir, model) {
      const bin = join(home.root, "pi-bin");
      mkdirSync(bin, { recursive: true });
      writeFileSync(join(bin, "pi"), `#!/bin/sh\nexec ${shellLine(locate().command)} "$@"\n`, { mode: 0o755 });
      configure(join(home.env.HOME, ".pi/agent"), model.url);
      const env = { ...home.env, PATH: `${bin}:${home.env.PATH}`, PI_OFFLINE: "1" };
      return {
        env,
        async prompt(text, conversation) {
          const [program = "", ...args] = conversation === "latest" ? ["pi", "--continue"] : (conversation ?? ["pi"]);
          const child = spawn(program, [...args, "--print", text], {
            cwd: dir,
            env,
            stdio: ["ignore", "pipe", "pipe"],
          });
          onTestFinished(() => void child.kill("SIGKILL"));
          const [out, err, [code]] = await Promise.all([
            textOf(child.stdout),
            textOf(child.stderr),
            once(child, "exit"),
          ]);
          if (code !== 0) throw new Error(`Pi ended with ${code}: ${out}${err}`);
          return { output: out + err };
        },
      };
    },
  };
}

function configure(folder: string, baseUrl: string) {
  mkdirSync(folder, { recursive: true });
  const mock = { baseUrl, api: "anthropic-messages", apiKey: "dummy", models: [{ id: "m1" }] };
  writeFileSync(join(folder, "models.json"), JSON.stringify({ providers: { mock } }));
  const file = join(folder, "settings.json");
  const settings = {
    ...(existsSync(file) && JSON.parse(readFileSync(file, "utf8"))),
    defaultProvider: "mock",
    defaultModel: "m1",
    defaultProjectTrust: "always",
    // So that a conversation of a few turns can be compacted.
    compaction: { keepRecentTokens: 6 },
  };
  writeFileSync(file, JSON.stringify(settings));
}

/** A Node of at least version `least`: this one, `RESPOOL_TEST_NODE`, or conda-forge's, installed beside `dir`. */
function nodeFor(least: string, dir: string) {
  const suits = (node: string) =>
    existsSync(node) &&
    execFileSync(node, ["--version"], { encoding: "utf8" }).slice(1).localeCompare(least, "en", { numeric: true }) > 0;
  const prefix = join(dirname(dir), "nodejs");
  const fromConda = join(prefix, "bin/node");
  const found = [process.execPath, process.env.RESPOOL_TEST_NODE ?? "", fromConda].find(suits);
  if (found) return found;
  try {
    const args = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", `nodejs>=${least}`];
    execFileSync("micromamba", args, { stdio: "inherit" });
    return fromConda;
  } catch (cause) {
    throw new Error(`This Pi needs Node ${least}. Set RESPOOL_TEST_NODE to such a node, or install micromamba.`, {
      cause,
    });
  }
}
