import type { DiffReply } from "@respool/client/browser";
import { X } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Markdown } from "../chat/markdown.tsx";
import { CodeView } from "../code/code-view.tsx";
import { languageOf } from "../code/highlight.ts";
import { linesOfText } from "../code/lines.ts";
import { Choice, IconButton } from "../parts/buttons.tsx";
import { Path } from "../parts/names.tsx";
import { Picture } from "../parts/picture.tsx";
import { Loaded } from "../parts/states.tsx";
import { go } from "../place.ts";
import { escaped } from "../words.ts";
import type { Content } from "./content.ts";
import { FileDiff } from "./file-diff.tsx";
import { LineOrigin } from "./line-origin.tsx";
import { useFile } from "./use-file.ts";

type Mode = "source" | "rendered" | "changes";

/** One file as it was at a point. `changes` are those that the pane would otherwise show. */
export function FileView({ at, path, changes }: { at: string; path: string; changes?: DiffReply }): ReactNode {
  const query = useFile(at, path);
  const [asked, setAsked] = useState<Mode>();
  const { text, image } = query.data ?? {};
  const change = changes?.files.find((file) => file.path === path);
  const isRendered = image !== undefined || (text !== undefined && /\.(md|markdown)$/i.test(path));
  const modes: [Mode, string][] = [];
  if (isRendered) modes.push(["rendered", image ? "Image" : "Rendered"]);
  if (!isRendered || text !== undefined) modes.push(["source", "Source"]);
  if (change) modes.push(["changes", "Changes"]);
  const [mode] = modes.find(([one]) => one === asked) ?? modes[0] ?? ["source"];
  return (
    <>
      <header className="file-head">
        <Path path={path} />
        <span className="grow" />
        {modes.length > 1 && <Choice label="View" options={modes} value={mode} onChange={setAsked} />}
        <IconButton icon={X} label="Close the file" keys="Esc" onClick={() => go({ file: undefined })} />
      </header>
      {mode === "changes" && change && changes ? (
        <FileDiff file={change} ends={changes} />
      ) : (
        <Loaded query={query}>
          {(file) =>
            mode === "source" ? (
              <ContentView path={path} content={{ ...file, image: undefined }} at={file.at} />
            ) : (
              <div className="rendered">
                {file.image ? <Picture {...file.image} label={escaped(path)} /> : <Markdown text={file.text ?? ""} />}
              </div>
            )
          }
        </Loaded>
      )}
    </>
  );
}

/** With `at`, each line can tell where it came from. */
export function ContentView({ path, content, at }: { path: string; content: Content; at?: string }): ReactNode {
  const { text, image, note } = content;
  const lines = useMemo(() => linesOfText(text ?? "", languageOf(path)), [text, path]);
  if (note !== undefined) return <p className="note">{escaped(note)}</p>;
  if (image) return <Picture {...image} label={escaped(path)} />;
  return (
    <CodeView
      lines={lines}
      label={escaped(path)}
      explain={at === undefined ? undefined : ({ now = 0 }) => <LineOrigin at={at} path={path} line={now} />}
    />
  );
}
