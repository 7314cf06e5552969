const HUES = 8;

/** Gives each name a colour's class. It starts from the name's own, and takes a free one while there is any. */
function palette(): (name: string) => string {
  const given = new Map<string, number>();
  return (name) => {
    let hue = given.get(name);
    if (hue === undefined) {
      const taken = new Set(given.values());
      hue = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 0) % HUES;
      // Three apart, since neighbouring hues look alike.
      while (taken.size < HUES && taken.has(hue)) hue = (hue + 3) % HUES;
      given.set(name, hue);
    }
    return `hue-${hue}`;
  };
}

const [authors, branches] = [palette(), palette()];

export function authorColour(author: string | null): string {
  return author === null || author === "outside" ? "hue-none" : authors(author);
}

export function branchColour(branch: string): string {
  return branch === "main" ? "hue-main" : branches(branch);
}
