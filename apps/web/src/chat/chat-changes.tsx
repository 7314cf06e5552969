import type { ChatLines } from "@respool/client/browser";
import type { ReactNode } from "react";
import { Author } from "../parts/names.tsx";
import { counted, escaped } from "../words.ts";

/** The messages that come and go between two conversations. The other props are the words for each case. */
export function ChatChanges(props: { chat: ChatLines; added: string; removed: string; none: string }): ReactNode {
  const { added, removed } = props.chat;
  if (added.count + removed.count === 0) return <p className="muted">{props.none}</p>;
  return (
    <>
      <MessageList lines={removed} tone="removed" fate={props.removed} />
      <MessageList lines={added} tone="added" fate={props.added} />
    </>
  );
}

interface Lines {
  count: number;
  first: { op: string; role: string; author?: string; preview: string }[];
}

export function MessageList({ lines, tone, fate }: { lines: Lines; tone?: string; fate: string }): ReactNode {
  const { count, first } = lines;
  if (count === 0) return null;
  return (
    <section className="part">
      <h3>
        {counted(count, "message")} {fate}
      </h3>
      <ul className={`message-list ${tone ?? ""}`}>
        {first.map(({ op, role, author, preview }) => (
          <li key={op} className="line">
            {author !== undefined && <Author name={author} />}
            <span className="muted role">{role}</span>
            <span className="cut">{escaped(preview)}</span>
          </li>
        ))}
        {count > first.length && <li className="muted">and {(count - first.length).toLocaleString("en")} more</li>}
      </ul>
    </section>
  );
}
