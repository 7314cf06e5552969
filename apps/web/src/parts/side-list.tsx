import type { ReactNode } from "react";

interface Props {
  label: string;
  items: readonly { key: string; content: ReactNode }[];
  chosen: string | undefined;
  onChoose(key: string): void;
  children: ReactNode;
}

/** A list of things on the left, and the chosen one on the right. A narrow window has the list on top. */
export function SideList({ label, items, chosen, onChoose, children }: Props): ReactNode {
  return (
    <main className="split">
      <nav className="side scroll" aria-label={label}>
        <h2 className="pane-title">{label}</h2>
        {items.map(({ key, content }) => (
          <button key={key} type="button" className="entry" aria-current={key === chosen} onClick={() => onChoose(key)}>
            {content}
          </button>
        ))}
      </nav>
      <div className="scroll">
        <div className="column wide">{children}</div>
      </div>
    </main>
  );
}
