import type { DiffReply } from "@respool/client/browser";
import { type ReactNode, useMemo } from "react";
import { CodeView } from "../code/code-view.tsx";
import { languageOf } from "../code/highlight.ts";
import { type Line, linesOfHunks } from "../code/lines.ts";
import { type Hunk, hunksByPath, reversed } from "../code/patches.ts";
import { useFixed, useOnce, useSession } from "../daemon/session.ts";
import { Picture } from "../parts/picture.tsx";
import { Loaded } from "../parts/states.tsx";
import { escaped } from "../words.ts";
import { absenceText, imageTypeOf } from "./content.ts";
import { LineOrigin } from "./line-origin.tsx";
import { useFile } from "./use-file.ts";

export type FileChange = DiffReply["files"][number];

/** The two points of a diff. A review's base is no point, so there only `to` is known. */
export interface Ends {
  from?: string;
  to: string | null;
}

/** One file's change. Without `hunks`, it reads them. */
export function FileDiff({ file, ends, hunks }: { file: FileChange; ends: Ends; hunks?: Hunk[] }): ReactNode {
  const { path, status, binary, absent } = file;
  if (absent) return <p className="note">{absenceText(absent)}</p>;
  if (binary && imageTypeOf(path)) {
    return (
      <div className="pictures">
        {status !== "added" && ends.from && <ImageAt at={ends.from} path={path} caption="Before" />}
        {status !== "deleted" && ends.to && <ImageAt at={ends.to} path={path} caption="After" />}
      </div>
    );
  }
  if (binary) return <p className="note">A binary file.</p>;
  return hunks ? <Hunks path={path} hunks={hunks} ends={ends} /> : <FetchedHunks path={path} ends={ends} />;
}

function FetchedHunks({ path, ends: { from, to } }: { path: string; ends: Ends }): ReactNode {
  const query = useFixed(
    ["hunks", from, to, path],
    async (api, options) => {
      const { diff } = await api.diff({ from, to: to ?? undefined, path, limit: 1 }, options);
      return { hunks: hunksByPath(diff).get(path) ?? [], ends: { from, to } };
    },
    { lingers: true },
  );
  return <Loaded query={query}>{(read) => <Hunks path={path} {...read} />}</Loaded>;
}

/** What would happen to a file on a branch's disk if it were put back as it was at `target`. */
export function DiffBackTo({ branch, target, path }: { branch: string; target: string; path: string }): ReactNode {
  const { on } = useSession();
  const query = useOnce(["back", branch, target, path], async () => {
    const { diff, files } = await on(branch).diff({ from: target, path, limit: 1 });
    return files[0]?.binary ? null : (hunksByPath(diff).get(path) ?? []).map(reversed);
  });
  return (
    <Loaded query={query}>
      {(hunks) => (hunks ? <Hunks path={path} hunks={hunks} /> : <p className="note">A binary file.</p>)}
    </Loaded>
  );
}

export function Hunks({ path, hunks, ends }: { path: string; hunks: readonly Hunk[]; ends?: Ends }): ReactNode {
  const lines = useMemo(() => linesOfHunks(hunks, languageOf(path)), [hunks, path]);
  if (lines.length === 0) return <p className="note">No line differs: it is empty, or only its mode changed.</p>;
  const explain = ({ old, now }: Line): ReactNode => {
    const at = now === undefined ? ends?.from : ends?.to;
    return at && <LineOrigin at={at} path={path} line={now ?? old ?? 0} />;
  };
  return <CodeView lines={lines} label={`Changes to ${escaped(path)}`} explain={ends && explain} />;
}

function ImageAt({ at, path, caption }: { at: string; path: string; caption: string }): ReactNode {
  return (
    <figure>
      <figcaption className="muted">{caption}</figcaption>
      <Loaded query={useFile(at, path)}>
        {({ image, note }) => (image ? <Picture {...image} label={escaped(path)} /> : <p className="note">{note}</p>)}
      </Loaded>
    </figure>
  );
}
