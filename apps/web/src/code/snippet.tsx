import { Fragment, type ReactNode, useMemo, useState } from "react";
import { counted, withoutColours } from "../words.ts";
import { Tokens } from "./code-view.tsx";
import { highlight } from "./highlight.ts";

const FIRST = 6000;

/** A block of code or of a command's output. A long one shows its start until asked. */
export function Snippet({ text, language = "" }: { text: string; language?: string }): ReactNode {
  const [shown, setShown] = useState(FIRST);
  const lines = useMemo(
    () => highlight(withoutColours(text.slice(0, shown)).trimEnd().split(/\r?\n/), language),
    [text, shown, language],
  );
  return (
    <div className="snippet">
      <pre>
        {lines.map((tokens, at) => (
          <Fragment key={at}>
            {at > 0 && "\n"}
            <Tokens tokens={tokens} />
          </Fragment>
        ))}
      </pre>
      {text.length > shown && (
        <button type="button" className="more" onClick={() => setShown(10 * shown)}>
          {counted(text.length - shown, "more character")}
        </button>
      )}
    </div>
  );
}
