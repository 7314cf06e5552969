import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./buttons.tsx";

interface Props {
  title: ReactNode;
  onClose(): void;
  /** Its one action. While it is not `ready`, neither the button nor Enter does anything. */
  action?: { label: string; ready: boolean; danger?: boolean; run(): void };
  children: ReactNode;
}

/** A modal dialog. It focuses what has `data-first`, and otherwise its action. */
export function Dialog({ title, onClose, action, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    (
      dialog?.querySelector<HTMLElement>("[data-first]") ?? dialog?.querySelector<HTMLElement>("[type=submit]")
    )?.focus();
    // Closing gives the focus back.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} aria-labelledby={id} onClose={onClose} closedby="any">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (action?.ready) action.run();
        }}
      >
        <header>
          <h2 id={id}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </header>
        <div className="dialog-body">{children}</div>
        {action && (
          <footer>
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <button type="submit" className={action.danger ? "danger" : "primary"} aria-disabled={!action.ready}>
              {action.label}
            </button>
          </footer>
        )}
      </form>
    </dialog>
  );
}
