import { claudeCode } from "./claude-code/integration.ts";
import { codex } from "./codex/integration.ts";
import { gemini } from "./gemini/integration.ts";
import type { Agent, Integration } from "./integration.ts";
import { openCode } from "./opencode/integration.ts";
import { pi } from "./pi/integration.ts";

export const INTEGRATIONS: Record<Agent, Integration> = {
  pi,
  "claude-code": claudeCode,
  codex,
  gemini,
  opencode: openCode,
};

export const AGENTS = Object.keys(INTEGRATIONS) as Agent[];
