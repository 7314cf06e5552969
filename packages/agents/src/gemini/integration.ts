import type { Integration } from "../integration.ts";

export const gemini: Integration = {
  title: "Gemini CLI",
  settings: () => [],
  advice: "",
  lastRun: () => undefined,
  resume: () => Promise.reject(new Error("Not built yet.")),
};
