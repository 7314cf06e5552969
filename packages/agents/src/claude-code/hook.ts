import type { Hook } from "../hook/hook.ts";

export const claudeCodeHook: Hook = { momentsOf: () => [], output: () => undefined };
