import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasCode } from "../daemon/cache.ts";
import { useSession } from "../daemon/session.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Warning } from "../parts/states.tsx";
import { go, usePlace } from "../place.ts";
import { counted } from "../words.ts";

/** What `status` warns of, or why it failed. */
export function Notices({ error }: { error: Error | null }): ReactNode {
  const { status } = useSession();
  const { view } = usePlace();
  const [dismissed, setDismissed] = useState<string[]>([]);
  const failure = error && !hasCode(error, "DAEMON_UNREACHABLE") ? [error.message] : [];
  const texts = [...new Set([...failure, ...(status?.warnings ?? [])])].filter((text) => !dismissed.includes(text));
  const conflicts = status?.conflicts.length ?? 0;
  return (
    <div className="banners">
      {conflicts > 0 && view !== "conflicts" && (
        <Warning text={`${counted(conflicts, "file")} ${conflicts === 1 ? "has a conflict" : "have conflicts"}.`}>
          <button type="button" onClick={() => go({ view: "conflicts", file: undefined })}>
            Resolve
          </button>
        </Warning>
      )}
      {texts.map((text) => (
        <Warning key={text} text={text}>
          <IconButton icon={X} label="Dismiss" onClick={() => setDismissed([...dismissed, text])} />
        </Warning>
      ))}
    </div>
  );
}
