import type { Integration } from "../integration.ts";

export const codex: Integration = {
  title: "Codex",
  settings: () => [],
  advice: "",
  lastRun: () => undefined,
  resume: () => Promise.reject(new Error("Not built yet.")),
};
