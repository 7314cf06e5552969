/**
 * A merge as a sum: the sides, minus the bases. There is one more side than there are bases.
 * Merges of merges are again such sums, which is how joins combine sides and never markers.
 */
export interface Terms<T> {
  sides: T[];
  bases: T[];
}

/** Drops each side that equals a base, along with that base, and then repeats of a side: identical edits land once. */
export function simplify<T>({ sides, bases }: Terms<T>, same: (a: T, b: T) => boolean): Terms<T> {
  const remaining = [...bases];
  const changed = sides.filter((side) => {
    const at = remaining.findIndex((base) => same(base, side));
    return at < 0 || remaining.splice(at, 1).length === 0;
  });
  const distinct = changed.filter((side, index) => changed.findIndex((other) => same(other, side)) === index);
  return { sides: distinct, bases: remaining.slice(0, distinct.length - 1) };
}

export function mapTerms<T, U>({ sides, bases }: Terms<T>, map: (term: T) => U): Terms<U> {
  return { sides: sides.map(map), bases: bases.map(map) };
}

/** `terms` with each term replaced by a sum of its own. */
export function flatten<T>({ sides, bases }: Terms<Terms<T>>): Terms<T> {
  return {
    sides: [...sides.flatMap((term) => term.sides), ...bases.flatMap((term) => term.bases)],
    bases: [...bases.flatMap((term) => term.sides), ...sides.flatMap((term) => term.bases)],
  };
}
