import { aiSdkFaults } from "./ai-sdk.ts";
import { anthropicFaults } from "./anthropic.ts";
import { openaiFaults } from "./openai.ts";
import { responsesFaults } from "./responses.ts";
import { hasLoneSurrogate } from "./rules.ts";

export { signatureAfter } from "./anthropic.ts";

const CHECKS = { anthropic: anthropicFaults, openai: openaiFaults, responses: responsesFaults, "ai-sdk": aiSdkFaults };

export type ModelFormat = keyof typeof CHECKS;
export const MODEL_FORMATS = Object.keys(CHECKS) as ModelFormat[];

/**
 * Why a model's API would refuse this context; nothing if it is valid. The rules are the providers' own, and share no
 * code with the exporters.
 */
export function faultsOf(format: ModelFormat, context: unknown) {
  return [...(hasLoneSurrogate(context) ? ["a lone surrogate"] : []), ...CHECKS[format](context)];
}
