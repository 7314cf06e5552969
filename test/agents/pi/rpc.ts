import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { expect, onTestFailed, onTestFinished } from "vitest";

const NAVIGATE = fileURLToPath(new URL("navigate.mjs", import.meta.url));

interface Line {
  type: string;
  id?: string;
  method?: string;
  success?: boolean;
  message?: string;
  statusText?: string;
  title?: string;
  options?: string[];
  data?: Record<string, unknown>;
}

/** The real Pi in RPC mode, which ends with the test. */
export function startPi(dir: string, env: Record<string, string>, args: string[] = []) {
  const child = spawn("pi", ["--mode", "rpc", ...args, "-e", NAVIGATE], {
    cwd: dir,
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  const lines: Line[] = [];
  const arrivals = new EventEmitter();
  const answers: (string | null)[] = [];
  const write = (line: object) => child.stdin.write(`${JSON.stringify(line)}\n`);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    expect(lines.filter(({ type }) => type === "extension_error")).toEqual([]);
  });
  onTestFailed(() => console.log(`Pi said:\n${saidSince(0)}\nand last: ${JSON.stringify(lines.at(-1))}`));
  createInterface({ input: child.stdout }).on("line", (text) => {
    const line = JSON.parse(text) as Line;
    lines.push(line);
    if (line.method === "select") {
      const wanted = answers.shift();
      const value = line.options?.find((option) => wanted && option.includes(wanted));
      write({ type: "extension_ui_response", id: line.id, ...(value ? { value } : { cancelled: true }) });
    }
    arrivals.emit("line");
  });

  async function until<T>(look: () => T | undefined | false) {
    for (;;) {
      const found = look();
      if (found) return found;
      if (child.exitCode !== null || child.signalCode !== null) throw new Error("Pi has ended.");
      await Promise.race([once(arrivals, "line"), ended]);
    }
  }
  let count = 0;
  async function send(command: object) {
    const id = `request ${++count}`;
    write({ id, ...command });
    const response = await until(() => lines.find((line) => line.id === id));
    expect(response).toMatchObject({ success: true });
    return response.data ?? {};
  }
  const saidSince = (from: number) =>
    lines
      .slice(from)
      .flatMap(({ method, message, title }) => (method === "notify" ? [message] : method === "select" ? [title] : []))
      .join("\n");

  return {
    send,
    /** All that the user has been told or asked. */
    said: () => saidSince(0),
    /** Runs a prompt to its end, and gives what the user was told meanwhile. */
    async prompt(message: string) {
      const from = lines.length;
      await send({ type: "prompt", message });
      await until(() => lines.slice(from).some(({ type }) => type === "agent_end"));
      // Newer versions stay busy for a moment after that.
      while ((await send({ type: "get_state" })).isStreaming);
      return saidSince(from);
    },
    /** Runs a slash command. Each of its lists is answered by the option that holds the next text, or with null left. */
    async command(message: string, ...choices: (string | null)[]) {
      const from = lines.length;
      answers.push(...choices);
      await send({ type: "prompt", message });
      expect(answers).toEqual([]);
      return saidSince(from);
    },
    /** Forks before the prompt with this text. */
    async fork(text: string) {
      const { messages } = (await send({ type: "get_fork_messages" })) as {
        messages: { entryId: string; text: string }[];
      };
      return send({ type: "fork", entryId: messages.findLast((message) => message.text === text)?.entryId });
    },
    /** Pi's own conversation, which is what its screen shows. */
    shown: async () => JSON.stringify((await send({ type: "get_messages" })).messages),
    footer: (pattern: RegExp) =>
      until(() => pattern.test(lines.findLast(({ method }) => method === "setStatus")?.statusText ?? "")),
    async quit() {
      child.stdin.end();
      expect(await ended).toEqual([0, null]);
    },
  };
}
