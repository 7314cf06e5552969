import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Signal, useSignal } from "../signal.ts";
import { IconButton } from "./buttons.tsx";
import { Sentence } from "./states.tsx";

const SHOWN_FOR = 10_000;

interface Toast {
  text: string;
  /** With any, it stays until it is dismissed. */
  warnings?: readonly string[];
  action?: { label: string; run(): void };
}

const latest = new Signal<Toast | undefined>(undefined);

/** Only the latest shows, so that its Undo is always of what it names. */
export function toast(next: Toast | undefined): void {
  latest.set(next);
}

export function Toasts(): ReactNode {
  const shown = useSignal(latest);
  return <div aria-live="polite">{shown && <Shown key={shown.text} shown={shown} />}</div>;
}

function Shown({ shown }: { shown: Toast }): ReactNode {
  const { text, warnings = [], action } = shown;
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (isHeld || shown.warnings?.length) return;
    const timer = setTimeout(() => toast(undefined), SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [shown, isHeld]);
  return (
    <div className="toast" onPointerEnter={() => setHeld(true)} onPointerLeave={() => setHeld(false)}>
      <div>
        {[...new Set([text, ...warnings])].map((line) => (
          <p key={line}>
            <Sentence text={line} />
          </p>
        ))}
      </div>
      {action && (
        <button
          type="button"
          onClick={() => {
            toast(undefined);
            action.run();
          }}
        >
          {action.label}
        </button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={() => toast(undefined)} />
    </div>
  );
}
