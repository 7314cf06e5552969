import { spawn } from "node:child_process";
import { reasonOf } from "@respool/sync";
import { z } from "zod";
import type { Summariser } from "../config.ts";
import { Tether } from "../scratch/tether.ts";

const MAX_SUMMARY_BYTES = 1024 * 1024;
const MAX_SUMMARY_TOKENS = 4096;
const CUT_SHORT = new Set(["max_tokens", "model_context_window_exceeded", "refusal", "length", "content_filter"]);

/** Gives the prompt to a command on its standard input, and takes what it prints. No shell reads either. */
export function runCommand(
  { command }: Extract<Summariser, { command: unknown }>,
  cwd: string,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const [program, ...args] = command;
  return new Promise((resolve, reject) => {
    const tether = new Tether();
    const child = spawn(program, args, { cwd, signal, killSignal: "SIGKILL", windowsHide: true });
    tether.tie(child.pid);
    for (const event of ["exit", "error"]) child.once(event, () => tether.release());
    let [output, errors] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (output.length > MAX_SUMMARY_BYTES) reject(new Error(`${program} printed over a megabyte`));
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => (errors = (errors + text).slice(-300)));
    // A command may answer without reading all of its input.
    child.stdin.on("error", () => {}).end(prompt);
    child.on("error", reject).on("close", (code, killedBy) => {
      if (code === 0) resolve(output);
      else
        reject(
          new Error(
            `${program} ended with ${killedBy ?? `exit code ${code}`}${errors.trim() && ` (${errors.trim()})`}`,
          ),
        );
    });
  });
}

const anthropicReply = z.object({
  content: z.array(z.object({ text: z.string().optional() })),
  stop_reason: z.string().nullish(),
});
const openAiReply = z.object({
  choices: z.array(
    z.object({ message: z.object({ content: z.string().nullable() }), finish_reason: z.string().nullish() }),
  ),
});

/** Asks an endpoint that speaks Anthropic's Messages API, or OpenAI's Chat Completions. */
export async function askEndpoint(
  { api, url, model, key, keyEnv }: Extract<Summariser, { api: unknown }>,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const secret = keyEnv === undefined ? key : process.env[keyEnv];
  if (keyEnv !== undefined && !secret) throw new Error(`the daemon's environment has no ${keyEnv}`);
  const isAnthropic = api === "anthropic";
  const headers: Record<string, string> = {
    "content-type": "application/json",
    ...(isAnthropic && { "anthropic-version": "2023-06-01" }),
  };
  if (secret) headers[isAnthropic ? "x-api-key" : "authorization"] = isAnthropic ? secret : `Bearer ${secret}`;
  const body = JSON.stringify({
    model,
    messages: [{ role: "user", content: prompt }],
    ...(isAnthropic && { max_tokens: MAX_SUMMARY_TOKENS }),
  });

  const reply = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" }).catch(
    (error: unknown) => {
      throw new Error(`${new URL(url).origin} cannot be reached (${reasonOf(error)})`);
    },
  );
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${new URL(url).origin} answered ${reply.status} (${text.slice(0, 300).trim()})`);
  const [summary, ending] = readReply(isAnthropic, text);
  // Half a summary would lose the other half of the range.
  if (CUT_SHORT.has(`${ending}`)) throw new Error("its reply was cut short");
  return summary;
}

function readReply(isAnthropic: boolean, text: string): [summary: string, ending: unknown] {
  try {
    if (isAnthropic) {
      const { content, stop_reason } = anthropicReply.parse(JSON.parse(text));
      return [content.map((block) => block.text ?? "").join(""), stop_reason];
    }
    const [choice] = openAiReply.parse(JSON.parse(text)).choices;
    return [choice?.message.content ?? "", choice?.finish_reason];
  } catch {
    throw new Error(
      `its reply is not that of ${isAnthropic ? "Anthropic's Messages" : "OpenAI's Chat Completions"} API`,
    );
  }
}
