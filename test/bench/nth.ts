/** The item at `index`, counting round and round. */
export function nth<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new RangeError("The list is empty.");
  return item;
}
