import type { ChangedPath, OpSummary, TimelineOp } from "@respool/client/browser";
import { type ReactNode, useState } from "react";
import { useSession } from "../daemon/session.ts";
import { ChangeName } from "../files/change-list.tsx";
import { bringIntoView } from "../parts/bring-into-view.ts";
import { Fold } from "../parts/fold.tsx";
import { Author } from "../parts/names.tsx";
import { Failure, Warning } from "../parts/states.tsx";
import { describeOp } from "../timeline/describe-op.ts";
import { counted, escaped, short } from "../words.ts";
import type { Previewed } from "./use-previewed.ts";

const MOST_FILES = 100;

/** The branch that a move from a point acts on: the point's own if a folder has it, and otherwise the followed one. */
export function useMovedBranch({ branch: own }: OpSummary): { name: string; chooser: ReactNode } {
  const { branch, branches } = useSession();
  const hasFolder = branches.some(({ name, checkouts }) => name === own && checkouts.length > 0);
  const [name, setName] = useState(hasFolder ? own : branch.name);
  const dir = branches.find((one) => one.name === name)?.checkouts[0];
  const chooser = (
    <label className="line">
      <span className="muted fixed">On</span>
      <select aria-label="Branch to move" value={name} onChange={({ target }) => setName(target.value)}>
        {branches.map((one) => (
          <option key={one.name} value={one.name}>
            {escaped(one.name)}
          </option>
        ))}
      </select>
      <span className="muted cut">{dir === undefined ? "which no folder has" : `in ${escaped(dir)}`}</span>
    </label>
  );
  return { name, chooser };
}

export function PointLine({ op }: { op: TimelineOp }): ReactNode {
  const { label, text } = describeOp(op);
  return (
    <p className="line point-line">
      <code className="id">{short(op.id)}</code>
      {op.author !== null && <Author name={op.author} />}
      <span className="cut">{escaped([label, text].filter(Boolean).join(" "))}</span>
    </p>
  );
}

/** The files that a move will change. With `diffOf`, each opens to show how. */
export function FileList(props: { changed: readonly ChangedPath[]; diffOf?: (path: string) => ReactNode }): ReactNode {
  const { changed, diffOf } = props;
  if (changed.length === 0) return <p className="muted">No file will change.</p>;
  return (
    <section className="part changes">
      <h3>{counted(changed.length, "file")} will change</h3>
      {changed.slice(0, MOST_FILES).map((file) =>
        diffOf ? (
          <Fold key={file.path} className="change" summary={<ChangeName {...file} />}>
            {diffOf(file.path)}
          </Fold>
        ) : (
          <div key={file.path} className="change fold-head">
            <ChangeName {...file} />
          </div>
        ),
      )}
      {changed.length > MOST_FILES && (
        <p className="muted">and {(changed.length - MOST_FILES).toLocaleString("en")} more</p>
      )}
    </section>
  );
}

/** Why a move that was asked for has not been made. The reader may have scrolled past it in the preview. */
export function Setback({ move }: { move: Pick<Previewed<unknown>, "isOutrun" | "error"> }): ReactNode {
  if (!move.error && !move.isOutrun) return null;
  const text =
    "New work came in, so nothing was changed. This preview is fresh, and trying again goes ahead even if more comes.";
  return <div ref={bringIntoView}>{move.error ? <Failure error={move.error} /> : <Warning text={text} />}</div>;
}
