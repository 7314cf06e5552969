export { agentChecks } from "./install/checks.ts";
export { install, uninstall } from "./install/install.ts";
export { readReceipt } from "./install/receipts.ts";
export type { Agent, Place } from "./integration.ts";
export { AGENTS, INTEGRATIONS } from "./integrations.ts";
export { resume } from "./resume.ts";
