import type { Integration } from "../integration.ts";

export const claudeCode: Integration = {
  title: "Claude Code",
  settings: () => [],
  advice: "",
  lastRun: () => undefined,
  resume: () => Promise.reject(new Error("Not built yet.")),
};
