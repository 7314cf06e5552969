import { useEffect, useEffectEvent } from "react";

const TYPED_IN = "textarea, select, [type=text]";

/** By `KeyboardEvent.key`. With Ctrl or ⌘ it is `Mod+z`, and with Shift too `Mod+Z`. */
export type Bindings = Record<string, (() => void) | undefined>;

/** Page-wide shortcuts. They give way to a dialog, to typing, and to whatever has handled the key already. */
export function useKeys(bindings: Bindings): void {
  const handle = useEffectEvent((event: KeyboardEvent): void => {
    const { key, target, shiftKey } = event;
    const owners = key.startsWith("Arrow") ? `${TYPED_IN}, [type=radio]` : TYPED_IN;
    const isTyping = target instanceof Element && target.matches(owners);
    if (event.defaultPrevented || event.altKey || isTyping || document.querySelector("dialog[open]")) return;
    const name = event.ctrlKey || event.metaKey ? `Mod+${shiftKey ? key.toUpperCase() : key}` : key;
    const action = bindings[name];
    if (!action) return;
    event.preventDefault();
    // Holding Ctrl+Z must not run through every undo.
    if (!(event.repeat && name.startsWith("Mod+"))) action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
