// Built on its own as CommonJS. The package is an ES module, which Node 21 and early 22 cannot load without waiting.
export { rules } from "@secretlint/secretlint-rule-preset-recommend";
