import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { classes } from "../words.ts";

interface Props {
  summary: ReactNode;
  className?: string;
  /** Until the reader says otherwise. */
  isOpen?: boolean;
  children: ReactNode;
}

/** What is folded is neither drawn nor fetched. */
export function Fold({ summary, className, isOpen = false, children }: Props): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? isOpen;
  return (
    <div className={classes("fold", className)}>
      <button type="button" className="fold-head" aria-expanded={open} onClick={() => setChosen(!open)}>
        <ChevronRight className="chevron" />
        {summary}
      </button>
      {open && <div className="fold-body">{children}</div>}
    </div>
  );
}
