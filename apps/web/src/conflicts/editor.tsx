import { type ReactNode, useState } from "react";
import { counted } from "../words.ts";

interface Props {
  /** The file with its markers, at the point `at`. */
  text: string;
  at: string;
  isBusy: boolean;
  onSave(edit: { text: string; base: string }): void;
}

/** For combining the sides by hand. An edit keeps the point that it began at, so later work is merged and not overwritten. */
export function Editor({ text, at, isBusy, onSave }: Props): ReactNode {
  const [edit, setEdit] = useState<{ text: string; base: string }>();
  // A text area turns every line ending into a line feed, so only a file with one kind can be given back as it was.
  const isCrlf = text.includes("\r\n") && !/\r(?!\n)|(?<!\r)\n/.test(text);
  if (text.includes("\r") && !isCrlf)
    return <p className="muted">Its line endings are mixed, so combine the sides in your own editor.</p>;
  const shown = edit?.text ?? text.replaceAll("\r\n", "\n");
  const left = shown.match(/^<{7,} side 1$/gm)?.length ?? 0;
  const save = (): void => {
    if (edit) onSave({ base: edit.base, text: isCrlf ? edit.text.replaceAll("\n", "\r\n") : edit.text });
  };
  return (
    <section className="card">
      <header className="file-head">
        <strong className="fixed">Or combine them</strong>
        <span className="muted cut grow">
          {left > 0 ? `${counted(left, "marked block")} left` : "No markers are left"}
        </span>
        <button type="button" className="primary" disabled={left > 0 || isBusy} onClick={save}>
          Save and resolve
        </button>
      </header>
      <textarea
        className="editor"
        aria-label="The merged file"
        spellCheck={false}
        wrap="off"
        rows={Math.min(28, shown.split("\n").length + 1)}
        value={shown}
        onChange={({ target }) => setEdit({ text: target.value, base: edit?.base ?? at })}
      />
    </section>
  );
}
