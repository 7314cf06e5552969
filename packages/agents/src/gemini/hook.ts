import type { Hook } from "../hook/hook.ts";

export const geminiHook: Hook = { momentsOf: () => [], output: () => undefined };
