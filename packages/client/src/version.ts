import manifest from "../../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/**
 * Whether a daemon should give way to one of this version: it is older, or it is the same and its files have been
 * replaced since it started. No two versions hold that of each other, so they cannot take turns.
 */
export function isOutdated(
  { version = VERSION, stale }: { version?: string; stale?: boolean },
  own = VERSION,
): boolean {
  return version === own ? stale === true : compareVersions(version, own) < 0;
}

function compareVersions(one: string, other: string): number {
  const [a = [], b = []] = [one, other].map((version) => /^([^-+]*)(?:-([^+]*))?/.exec(version)?.slice(1));
  const compare = (x = "", y = ""): number => x.localeCompare(y, "en", { numeric: true });
  // A release comes after its pre-releases.
  return compare(a[0], b[0]) || Number(a[1] === undefined) - Number(b[1] === undefined) || compare(a[1], b[1]);
}
