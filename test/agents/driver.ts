import type { Agent } from "@respool/agents";
import type { TestHome } from "../support/home.ts";
import type { Api, Call } from "./model/script.ts";
import type { ScriptedModel } from "./model/scripted-model.ts";

/** How the tests run one real agent: headless, with an empty environment and the test's own home. */
export interface Driver {
  agent: Agent;
  api: Api;
  /** Installs a copy if need be, and gives its version. */
  install(): string;
  /** The agent's own calls that write a file, and that run a shell command. `dir` is the checkout. */
  write(dir: string, path: string, text: string): Call;
  shell(command: string): Call;
  /** Points the agent at the model. Call it after `respool install`, since it also gives the user's consent to the hooks. */
  prepare(home: TestHome, dir: string, model: ScriptedModel): Promise<Prepared>;
}

export interface Prepared {
  /** What the agent runs with, and `respool resume` too. Its PATH has the agent. */
  env: Record<string, string>;
  /** Runs one prompt to its end: in a new conversation, the latest one, or that of a command from `respool resume`. */
  prompt(text: string, conversation?: "latest" | string[]): Promise<{ output: string }>;
}
