export const PLACEHOLDER = /\[redacted:[a-z0-9-]{1,40}:[0-9a-f]{12}\]/g;

/** What stands for a secret in an op. It needs no escape in JSON. */
export function placeholderOf(kind: string, keyedHash: string): string {
  return `[redacted:${kind}:${keyedHash.slice(0, 12)}]`;
}

export function kindIn(placeholder: string): string {
  return placeholder.split(":")[1] ?? "";
}
