import type { ChangedPath } from "@respool/client/browser";
import type { ReactNode } from "react";
import type { Hunk } from "../code/patches.ts";
import { Fold } from "../parts/fold.tsx";
import { Path, StatusMark } from "../parts/names.tsx";
import { counted } from "../words.ts";
import { type Ends, type FileChange, FileDiff } from "./file-diff.tsx";

/** How many files, and how many changed lines in each, are shown unasked. */
const [OPEN_FILES, OPEN_LINES] = [8, 400];
const NO_HUNKS: Hunk[] = [];

interface Props extends Ends {
  files: readonly FileChange[];
  /** Follows their number, as in `changed in this step`. */
  heading: string;
  omitted?: number;
  /** The diff, if it has been read whole. Otherwise each file's is read when it is opened. */
  hunks?: ReadonlyMap<string, Hunk[]>;
}

export function ChangeList({ files, heading, omitted = 0, hunks, from, to }: Props): ReactNode {
  return (
    <section className="part changes">
      <h3>
        {counted(files.length + omitted, "file")} {heading}
      </h3>
      {files.map((file, index) => (
        <Fold
          key={file.path}
          className="change"
          isOpen={index < OPEN_FILES && file.insertions + file.deletions <= OPEN_LINES}
          summary={<ChangeName {...file} />}
        >
          <FileDiff file={file} ends={{ from, to }} hunks={hunks && (hunks.get(file.path) ?? NO_HUNKS)} />
        </Fold>
      ))}
      {omitted > 0 && <p className="muted">The tree has the other {omitted.toLocaleString("en")}.</p>}
    </section>
  );
}

export function ChangeName({ path, status, insertions, deletions }: ChangedPath & Partial<FileChange>): ReactNode {
  return (
    <>
      <StatusMark status={status} />
      <Path path={path} />
      <span className="grow" />
      {!!insertions && <span className="passed fixed">+{insertions}</span>}
      {!!deletions && <span className="failed fixed">−{deletions}</span>}
    </>
  );
}
