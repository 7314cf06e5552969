import type { Hook } from "../hook/hook.ts";

export const codexHook: Hook = { momentsOf: () => [], output: () => undefined };
