import type { PointReply } from "@respool/client/browser";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { refresh } from "../daemon/cache.ts";
import { useSession } from "../daemon/session.ts";
import { Check } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Failure } from "../parts/states.tsx";
import { toast } from "../parts/toasts.tsx";
import { go } from "../place.ts";
import { escaped } from "../words.ts";
import { warningsOf } from "./announce.ts";
import { PointLine } from "./move-parts.tsx";

export function BranchDialog({ point: { op }, onClose }: { point: PointReply; onClose(): void }): ReactNode {
  const { api, branch } = useSession();
  const [dir] = branch.checkouts;
  const [typed, setTyped] = useState("");
  const [switches, setSwitches] = useState(false);
  const name = typed.trim();
  // If only the switch fails, trying again must not make the branch again.
  const made = useRef<string>(undefined);
  const create = useMutation({
    async mutationFn() {
      if (made.current !== name) await api.branch({ name, from: op.id });
      made.current = name;
      const moved = switches ? await api.switch({ to: name }) : {};
      await refresh();
      return moved;
    },
    onSuccess(moved) {
      go({ branch: name, at: undefined, vs: undefined });
      toast({ text: `${switches ? "Switched to" : "Created"} the branch ${name}.`, warnings: warningsOf(moved) });
      onClose();
    },
  });
  const ready = name !== "" && !create.isPending;
  return (
    <Dialog title="Branch from here" onClose={onClose} action={{ label: "Create branch", ready, run: create.mutate }}>
      <PointLine op={op} />
      <input
        data-first
        type="text"
        aria-label="Name of the branch"
        placeholder="Name, such as second-try"
        spellCheck={false}
        maxLength={200}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {dir !== undefined && (
        <Check checked={switches} onChange={setSwitches}>
          Switch {escaped(dir)} to it, which puts this point's files on disk
        </Check>
      )}
      {create.error && <Failure error={create.error} />}
    </Dialog>
  );
}
