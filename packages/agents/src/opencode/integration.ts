import type { Integration } from "../integration.ts";

export const openCode: Integration = {
  title: "OpenCode",
  settings: () => [],
  advice: "",
  lastRun: () => undefined,
  resume: () => Promise.reject(new Error("Not built yet.")),
};
