import { createHash } from "node:crypto";

export const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/** Characters that look random, and are the same for the same seed. */
export function noise(seed: string, length: number, alphabet = ALPHANUMERIC): string {
  const bytes = createHash("shake256", { outputLength: length }).update(seed).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
}

/** Made-up secrets by kind. They are put together here, so that no scanner takes the repository for a leak. */
export function fakeSecrets(seed = "") {
  const part = (length: number, alphabet?: string): string => noise(`${seed}${length}`, length, alphabet);
  const json = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");
  return {
    "github-token": ["ghp", part(36)].join("_"),
    "anthropic-key": ["sk", "ant", "api03", `${part(93)}AA`].join("-"),
    "openai-key": ["sk", "proj", part(156)].join("-"),
    "aws-key-id": ["AK", "IA", part(16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")].join(""),
    "google-key": ["AI", "za", part(35)].join(""),
    "slack-token": ["xoxb", part(12, "123456789"), part(13, "123456789"), part(24)].join("-"),
    "stripe-key": ["sk", "live", part(99)].join("_"),
    "npm-token": ["npm", part(36)].join("_"),
    "respool-token": ["respool", part(32)].join("_"),
    jwt: [json({ alg: "HS256" }), json({ sub: part(12) }), part(43)].join("."),
  };
}

/** A made-up private key in PEM, and the lines of its body. */
export function fakePrivateKey(seed = ""): { pem: string; lines: string[] } {
  const lines = `MIIE${noise(seed, 400, `${ALPHANUMERIC}+/`)}`.match(/.{1,64}/g) ?? [];
  const mark = (word: string): string => `-----${word} RSA ${"PRIVATE"} KEY-----`;
  return { pem: [mark("BEGIN"), ...lines, mark("END"), ""].join("\n"), lines };
}
