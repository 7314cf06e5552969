import { fragmentOf, type Place, placeOf } from "./address.ts";
import { Signal, useSignal } from "./signal.ts";

/** Browsers limit how often a page may rewrite its address, and scrubbing would pass that. */
const ADDRESS_DELAY = 120;

export const place = new Signal(placeOf(location.hash));
/** Counts the times that a point was chosen, even the same one, as the head moving on does not. */
export const choices = new Signal(0);
let pending: ReturnType<typeof setTimeout> | undefined;

addEventListener("hashchange", () => {
  clearTimeout(pending);
  place.set(placeOf(location.hash));
  choices.set(choices.get() + 1);
});

export function usePlace(): Place {
  return useSignal(place);
}

/** Goes somewhere that Back returns from. */
export function go(change: Place): void {
  writeAddress();
  apply(change);
  if (fragmentOf(place.get()) !== location.hash) history.pushState(null, "", fragmentOf(place.get()));
}

/** Moves, and adds nothing to the browser's history. */
export function slide(change: Place): void {
  apply(change);
  clearTimeout(pending);
  pending = setTimeout(writeAddress, ADDRESS_DELAY);
}

function apply(change: Place): void {
  place.set({ ...place.get(), ...change });
  if ("at" in change) choices.set(choices.get() + 1);
}

export function writeAddress(): void {
  clearTimeout(pending);
  history.replaceState(null, "", fragmentOf(place.get()));
}
