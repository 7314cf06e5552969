/** A merge as a sum: the sides, minus the bases. There is one more side than there are bases. */
export interface Terms<T> {
  sides: T[];
  bases: T[];
}

/** Drops each side that equals a base, along with that base. */
export function cancel<T>({ sides, bases }: Terms<T>, same: (a: T, b: T) => boolean): Terms<T> {
  const remaining = [...bases];
  const changed = sides.filter((side) => {
    const at = remaining.findIndex((base) => same(base, side));
    return at < 0 || remaining.splice(at, 1).length === 0;
  });
  return { sides: changed, bases: remaining };
}

/** `ours + theirs - base`, where each is a sum of its own. */
export function sumOf<T>(base: Terms<T>, ours: Terms<T>, theirs: Terms<T>): Terms<T> {
  return {
    sides: [...ours.sides, ...theirs.sides, ...base.bases],
    bases: [...base.sides, ...ours.bases, ...theirs.bases],
  };
}
