import type { Integration } from "../integration.ts";

export const pi: Integration = {
  title: "Pi",
  settings: () => [],
  advice: "",
  lastRun: () => undefined,
  resume: () => Promise.reject(new Error("Not built yet.")),
};
