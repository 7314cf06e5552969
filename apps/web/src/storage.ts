/** A browser may be set to refuse storage. The page then works until it is closed. */
export function remember(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`respool-${key}`);
    else localStorage.setItem(`respool-${key}`, value);
  } catch {
    // See above.
  }
}

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`respool-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}
