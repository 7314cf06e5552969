import type { BlameReply } from "@respool/client/browser";
import type { ReactNode } from "react";
import { useFixed } from "../daemon/session.ts";
import { Author } from "../parts/names.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";
import { go } from "../place.ts";
import { escaped } from "../words.ts";

const ORIGINS: Record<BlameReply["lines"][number]["origin"], string> = {
  turn: "wrote this line for the prompt:",
  unprompted: "wrote this line before any prompt.",
  outside: "changed this line between an agent's tools, so no prompt asked for it.",
  session: "wrote this line in another session.",
  start: "started the session with this line already there.",
  merge: "This line came about in a merge or a join.",
  uncaptured: "This line has not been captured yet.",
};

/** Who wrote a line and for which prompt, with a way to go there. */
export function LineOrigin({ at, path, line }: { at: string; path: string; line: number }): ReactNode {
  const query = useFixed(["blame", at, path], (api, options) => api.blame({ at, path }, options));
  return (
    <div className="origin">
      <Loaded query={query} what="Following the line">
        {({ lines, prompts, warnings = [] }) => {
          const { op, author, prompt, origin = "uncaptured" } = lines[line - 1] ?? {};
          const visit = (point: string) => (): void => go({ view: "timeline", at: point, vs: undefined });
          return (
            <>
              <p>
                {author && origin !== "merge" && <Author name={author} />} {ORIGINS[origin]}
              </p>
              {prompt && <blockquote>{escaped(prompts[prompt] ?? "")}</blockquote>}
              <Warnings texts={warnings} />
              <div className="line">
                {prompt && (
                  <button type="button" className="primary" ref={focusOnce} onClick={visit(prompt)}>
                    Go to the prompt
                  </button>
                )}
                {op && (
                  <button type="button" onClick={visit(op)}>
                    Go to the change
                  </button>
                )}
              </div>
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function focusOnce(button: HTMLButtonElement | null): void {
  button?.focus();
}
