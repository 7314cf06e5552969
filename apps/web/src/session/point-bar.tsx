import type { PointReply, TimelineOp } from "@respool/client/browser";
import { Eraser, GitBranchPlus, GitCompareArrows, Link, Rewind } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fragmentOf } from "../address.ts";
import { useSession } from "../daemon/session.ts";
import { usePoint } from "../daemon/use-point.ts";
import { useKeys } from "../keys.ts";
import { BranchDialog } from "../moves/branch-dialog.tsx";
import { RevertDialog } from "../moves/revert-dialog.tsx";
import { RewindDialog } from "../moves/rewind-dialog.tsx";
import { Button, IconButton } from "../parts/buttons.tsx";
import { Author } from "../parts/names.tsx";
import { toast } from "../parts/toasts.tsx";
import { go, usePlace } from "../place.ts";
import { fullTime, short } from "../words.ts";

const DIALOGS = { rewind: RewindDialog, branch: BranchDialog, revert: RevertDialog };

interface Props {
  /** The chosen point, which every action is of. */
  at: string;
  /** The point on show. It is still the one before while `at` is read. */
  point: PointReply;
  standing?: TimelineOp;
}

/** Names the chosen point, and has all that can be done from it. */
export function PointBar({ at, point, standing }: Props): ReactNode {
  const { branch } = useSession();
  const place = usePlace();
  const { op } = point;
  // A dialog keeps the point that it was opened on, though the head may move.
  const [asked, setAsked] = useState<{ what: keyof typeof DIALOGS; at: string }>();
  const ask = (what: keyof typeof DIALOGS) => (): void => setAsked({ what, at });
  const compare = (): void => go({ vs: place.vs ? undefined : at });
  const copyLink = (): void => void copy(new URL(fragmentOf({ ...place, at }), location.href).href);
  const hasTurn = point.prompt !== null || op.id !== at;
  useKeys({ r: ask("rewind"), b: ask("branch"), v: hasTurn ? ask("revert") : undefined, c: compare, l: copyLink });
  return (
    <div className="point-bar">
      <div className="line point-name">
        <code className="id" title={op.id}>
          {short(op.id)}
        </code>
        {op.author !== null && <Author name={op.author} />}
        {op.time !== null && <time className="muted cut wide-only">{fullTime(op.time)}</time>}
        {op.id === branch.head && <span className="badge good">Head</span>}
        {standing?.rewound && <span className="badge warn">Rewound</span>}
        {standing?.undone && <span className="badge warn">Undone</span>}
      </div>
      <IconButton icon={Link} label="Copy a link to this point" keys="L" onClick={copyLink} />
      <Button icon={GitCompareArrows} label="Compare" keys="C" aria-pressed={!!place.vs} onClick={compare} />
      <Button icon={Eraser} label="Revert turn" keys="V" disabled={!hasTurn} onClick={ask("revert")} />
      <Button icon={GitBranchPlus} label="Branch from here" keys="B" onClick={ask("branch")} />
      <Button icon={Rewind} label="Rewind to here" keys="R" className="primary" onClick={ask("rewind")} />
      {asked && <Asked {...asked} onClose={() => setAsked(undefined)} />}
    </div>
  );
}

function Asked({ what, at, onClose }: { what: keyof typeof DIALOGS; at: string; onClose(): void }): ReactNode {
  const { data: point } = usePoint(at);
  const Shown = DIALOGS[what];
  return point && <Shown point={point} onClose={onClose} />;
}

async function copy(link: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(link);
    toast({ text: "Copied a link to this point." });
  } catch {
    toast({ text: "The browser refused to copy. This is the link:", warnings: [link] });
  }
}
