/** Words as one line that a shell reads back as the same words. */
export function shellLine(words: readonly string[]): string {
  // zsh expands a leading `=`.
  return words.map((word) => (/^(?!=)[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

/** A command for a hint, in backquotes. `operands` may be recorded text: none is expanded, or taken for an option. */
export function toPaste(command: string, operands: readonly string[], options: readonly string[] = []): string {
  const words = operands.some((word) => word.startsWith("-"))
    ? [...options, "--", ...operands]
    : [...operands, ...options];
  return `\`${command} ${shellLine(words)}\``;
}

/** The command that sends a held file. `--allow` takes a list, which `--` would end. */
export function allowCommand(path: string): string {
  return toPaste("respool share --no-invite --allow", [path.startsWith("-") ? `./${path}` : path]);
}

function quoted(word: string): string {
  if (process.platform === "win32") return `"${word.replaceAll('"', '""')}"`;
  // fish reads a backslash even between single quotes.
  return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}
