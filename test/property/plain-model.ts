/** What a session should hold, kept the plainest way: whole copies, and no hashes, positions or effects. */
export interface State {
  /** By path, as `snapshot` describes it. Every folder is listed, so that a delete can leave one empty. */
  files: Record<string, string>;
  /** The numbers of the messages, which are also their order. */
  chat: number[];
}

interface Move {
  from: State;
  to: State;
}

export const FOLDER = "folder";

export class PlainModel {
  state: State = { files: {}, chat: [] };
  readonly points = new Map<string, State>();
  readonly #stacks = { undo: [] as Move[], redo: [] as Move[] };
  #messages = 0;

  /** The files without the folders that have something in them, as `snapshot` lists them. */
  static visible({ files }: State) {
    const paths = Object.keys(files);
    return Object.fromEntries(
      Object.entries(files).filter(([path]) => !paths.some((other) => other.startsWith(`${path}/`))),
    );
  }

  say() {
    this.state = { ...this.state, chat: [...this.state.chat, ++this.#messages] };
    return this.#messages;
  }

  /** Replaces whatever is at `path`, and all below it, with `files`. */
  replace(path: string, files: Record<string, string>) {
    const kept = Object.entries(this.state.files).filter(([other]) => other !== path && !other.startsWith(`${path}/`));
    this.state = { ...this.state, files: withFolders({ ...Object.fromEntries(kept), ...files }) };
  }

  rewind(target: State, only?: "files" | "chat") {
    const to = {
      files: (only === "chat" ? this.state : target).files,
      chat: (only === "files" ? this.state : target).chat,
    };
    this.#stacks.undo.push({ from: this.state, to });
    this.#stacks.redo = [];
    this.state = to;
  }

  /** What an undo or redo would lead to: nothing, an overlap with later work, or a state. */
  preview(step: "undo" | "redo"): "nothing" | "overlap" | State {
    const move = this.#stacks[step].at(-1);
    if (!move) return "nothing";
    const [from, to, now] = [move.from, move.to, this.state].map(PlainModel.visible) as [
      State["files"],
      State["files"],
      State["files"],
    ];
    const files = { ...now };
    const work = (entry?: string) => (entry === FOLDER ? undefined : entry);
    for (const path of new Set([...Object.keys(from), ...Object.keys(to)])) {
      const [back, base, ours] = [from[path], to[path], now[path]];
      if (work(back) !== work(base) && work(ours) !== work(base) && work(ours) !== work(back)) return "overlap";
      const isFolder = ((back === FOLDER) === (base === FOLDER) ? ours : back) === FOLDER;
      const result = work(work(back) === work(base) ? ours : back) ?? (isFolder ? FOLDER : undefined);
      if (result === undefined) delete files[path];
      else files[path] = result;
    }
    const clashes = Object.keys(files).some(
      (path) => work(files[path]) && Object.keys(files).some((other) => other.startsWith(`${path}/`)),
    );
    if (clashes) return "overlap";
    const taken = (message: number) => move.to.chat.includes(message) && !move.from.chat.includes(message);
    const restored = move.from.chat.filter((message) => !move.to.chat.includes(message));
    const chat = [...new Set([...this.state.chat.filter((message) => !taken(message)), ...restored])].sort(
      (a, b) => a - b,
    );
    return { files: withFolders(files), chat };
  }

  invert(step: "undo" | "redo", to: State) {
    this.#stacks[step].pop();
    this.#stacks[step === "undo" ? "redo" : "undo"].push({ from: this.state, to });
    this.state = to;
  }
}

function withFolders(files: Record<string, string>) {
  const all = { ...files };
  for (const path of Object.keys(files)) {
    for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) all[path.slice(0, end)] = FOLDER;
  }
  return all;
}
