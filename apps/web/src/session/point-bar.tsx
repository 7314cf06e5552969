import type { PointReply, TimelineOp } from "@respool/client/browser";
import { Eraser, GitBranchPlus, GitCompareArrows, Link, Rewind } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fragmentOf } from "../address.ts";
import { useSession } from "../daemon/session.ts";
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

/** Names the chosen point, and has all that can be done from it. */
export function PointBar({ point, standing }: { point: PointReply; standing?: TimelineOp }): ReactNode {
  const { branch } = useSession();
  const place = usePlace();
  const { op } = point;
  // A dialog keeps the point that it was opened on, though the head may move.
  const [asked, setAsked] = useState<{ what: keyof typeof DIALOGS; point: PointReply }>();
  const ask = (what: keyof typeof DIALOGS) => (): void => setAsked({ what, point });
  const compare = (): void => go({ vs: place.vs ? undefined : op.id });
  const copyLink = (): void => void copy(new URL(fragmentOf({ ...place, at: op.id }), location.href).href);
  useKeys({ r: ask("rewind"), b: ask("branch"), v: point.prompt ? ask("revert") : undefined, c: compare, l: copyLink });
  const Asked = asked && DIALOGS[asked.what];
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
      <Button icon={Eraser} label="Revert turn" keys="V" disabled={!point.prompt} onClick={ask("revert")} />
      <Button icon={GitBranchPlus} label="Branch from here" keys="B" onClick={ask("branch")} />
      <Button icon={Rewind} label="Rewind to here" keys="R" className="primary" onClick={ask("rewind")} />
      {Asked && <Asked point={asked.point} onClose={() => setAsked(undefined)} />}
    </div>
  );
}

async function copy(link: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(link);
    toast({ text: "Copied a link to this point." });
  } catch {
    toast({ text: "The browser refused to copy. This is the link:", warnings: [link] });
  }
}
