import type { Definition, Family } from "../command.ts";

export interface Listing {
  name: string;
  /** The heading that help lists it under. */
  group: string;
  load(): Promise<{ definition: Definition | Family }>;
}

/** Every command, in the order of `--help`. To add one, export its `definition` from a file, and name it here. */
const GROUPS: Record<string, Record<string, Listing["load"]>> = {
  Start: {
    demo: () => import("./demo.ts"),
    init: () => import("./init.ts"),
    relocate: () => import("./relocate.ts"),
  },
  Agents: {
    install: () => import("./install.ts"),
    uninstall: () => import("./uninstall.ts"),
    resume: () => import("./resume.ts"),
    mcp: () => import("./mcp.ts"),
  },
  Record: {
    append: () => import("./append.ts"),
    checkpoint: () => import("./checkpoint.ts"),
    run: () => import("./run.ts"),
  },
  "Look back": {
    ui: () => import("./ui.ts"),
    status: () => import("./status.ts"),
    log: () => import("./log.ts"),
    show: () => import("./show.ts"),
    diff: () => import("./diff.ts"),
    blame: () => import("./blame.ts"),
    brief: () => import("./brief.ts"),
    context: () => import("./context.ts"),
    sessions: () => import("./sessions/index.ts"),
  },
  "Go back": {
    rewind: () => import("./rewind.ts"),
    revert: () => import("./revert.ts"),
    undo: () => import("./undo.ts"),
    redo: () => import("./redo.ts"),
    materialize: () => import("./materialize.ts"),
    "git-export": () => import("./git-export.ts"),
  },
  Branch: {
    branch: () => import("./branch.ts"),
    switch: () => import("./switch.ts"),
    merge: () => import("./merge.ts"),
    rebase: () => import("./rebase.ts"),
    pick: () => import("./pick.ts"),
    task: () => import("./task/index.ts"),
    worktree: () => import("./worktree/index.ts"),
  },
  Review: {
    review: () => import("./review.ts"),
    approve: () => import("./approve.ts"),
    discard: () => import("./discard.ts"),
    protect: () => import("./protect.ts"),
    guard: () => import("./guard/index.ts"),
    bisect: () => import("./bisect.ts"),
  },
  "Trim the context": {
    compact: () => import("./compact.ts"),
    drop: () => import("./drop.ts"),
    pin: () => import("./pin.ts"),
    unpin: () => import("./unpin.ts"),
  },
  Transcripts: {
    import: () => import("./import.ts"),
    export: () => import("./export.ts"),
  },
  Share: {
    share: () => import("./share.ts"),
    join: () => import("./join.ts"),
    sync: () => import("./sync.ts"),
    resolve: () => import("./resolve.ts"),
    hub: () => import("./hub.ts"),
  },
  "Daemon and store": {
    serve: () => import("./serve.ts"),
    stop: () => import("./stop.ts"),
    doctor: () => import("./doctor.ts"),
    verify: () => import("./verify.ts"),
    gc: () => import("./gc.ts"),
    purge: () => import("./purge.ts"),
  },
};

export const COMMANDS: Listing[] = Object.entries(GROUPS).flatMap(([group, commands]) =>
  Object.entries(commands).map(([name, load]) => ({ name, group, load })),
);
