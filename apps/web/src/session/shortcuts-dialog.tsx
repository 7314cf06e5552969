import type { ReactNode } from "react";
import { Dialog } from "../parts/dialog.tsx";

const SHORTCUTS: [keys: string[], does: string][] = [
  [["↑", "↓"], "The row above or below"],
  [["←", "→"], "One op back or on, also inside a tool call"],
  [["[", "]"], "The previous or next prompt"],
  [["Home", "End"], "The session's start; the head, which is then followed"],
  [["O"], "Open or fold a tool call"],
  [["R"], "Rewind to this point"],
  [["B"], "Branch from here"],
  [["V"], "Revert this turn"],
  [["C"], "Compare this point with the next that you choose"],
  [["L"], "Copy a link to this point"],
  [["X"], "Go to the context bar, where Shift and the arrows select a range"],
  [["F"], "Go to the files. In code, the arrows and Enter find a line's prompt"],
  [["Esc"], "Stop comparing, or close the file"],
  [["Ctrl Z", "Ctrl Shift Z"], "Undo, redo"],
  [["/"], "Search"],
  [["1", "2", "3"], "Timeline, review, conflicts"],
  [["S"], "All sessions"],
  [["T"], "Light or dark"],
];

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([keys, does]) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
