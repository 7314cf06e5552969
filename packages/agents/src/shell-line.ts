/** Words as one line that a shell reads back as the same words. */
export function shellLine(words: readonly string[]): string {
  const quoted = (word: string): string =>
    process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}
