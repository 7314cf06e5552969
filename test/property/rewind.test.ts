import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { SessionClient } from "@respool/client";
import { Store } from "@respool/store";
import { expect, test } from "vitest";
import { chat } from "../support/chat.ts";
import { describeFile, snapshot } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { FOLDER, PlainModel, type State } from "./plain-model.ts";

const SEEDS = Number(process.env.SEEDS ?? 4);
const STEPS = 150;

/** Few names, so that files, folders and links keep taking each other's places. */
const randomPath = (random: Random) =>
  Array.from({ length: 1 + random.int(3) }, () => random.pick(["a", "b", "é [x]"])).join("/");

/** Does one thing to the disk as a shell would, and the same to the model. */
function changeFiles(dir: string, model: PlainModel, random: Random) {
  const path = randomPath(random);
  const file = join(dir, path);
  const { files } = model.state;
  const blocked = Object.keys(files).some((other) => path.startsWith(`${other}/`) && files[other] !== FOLDER);
  if (blocked) return;
  const isFile = /^\d/.test(files[path] ?? "");
  const action = random.pick(["write", "write", "write", "delete", "mkdir", "link", "chmod", "rename"]);
  if (action === "chmod") {
    if (!isFile) return;
    const mode = random.pick([0o600, 0o644, 0o755]);
    fs.chmodSync(file, mode);
    return model.replace(path, { [path]: `${mode.toString(8)}${files[path]?.slice(3)}` });
  }
  const source = random.pick(Object.keys(files));
  if (action === "rename" && (!source || `${path}/`.startsWith(`${source}/`) || source.startsWith(`${path}/`))) return;
  if (!(action === "write" && isFile)) fs.rmSync(file, { recursive: true, force: true });
  if (action === "delete") return model.replace(path, {});

  fs.mkdirSync(dirname(file), { recursive: true });
  if (action === "mkdir") {
    fs.mkdirSync(file);
    model.replace(path, { [path]: FOLDER });
  } else if (action === "link") {
    const target = random.pick(["nowhere", "../nowhere"]);
    fs.symlinkSync(target, file);
    model.replace(path, { [path]: `link ${target}` });
  } else if (action === "rename") {
    fs.renameSync(join(dir, source), file);
    const moved = Object.entries(files).filter(([other]) => `${other}/`.startsWith(`${source}/`));
    model.replace(source, {});
    model.replace(path, Object.fromEntries(moved.map(([other, entry]) => [path + other.slice(source.length), entry])));
  } else {
    // A NUL byte keeps lines from being merged. Equal sizes make a stat tell little.
    const content = Buffer.concat([Buffer.of(0), random.bytes(random.chance(3) ? 300_000 : 4)]);
    fs.writeFileSync(file, content);
    fs.chmodSync(file, 0o644);
    model.replace(path, { [path]: describeFile(0o644, content) });
  }
}

/** Makes one call, and gives the op that it appended. */
async function act(session: SessionClient, model: PlainModel, random: Random) {
  const action = random.pick([
    "say",
    "say",
    "say",
    "checkpoint",
    "rewind",
    "rewind",
    "undo",
    "undo",
    "redo",
    "look",
  ] as const);
  if (action === "say") return (await session.append({ role: "user", content: `${model.say()}` })).op;
  if (action === "checkpoint") return (await session.checkpoint({ scan: random.chance(30) })).op;
  const [to, target] = random.pick([...model.points]);
  if (action === "look")
    return void (await (random.chance(50) ? session.status() : session.rewind({ to, dryRun: true })));
  if (action === "rewind") {
    const only = random.pick([undefined, undefined, undefined, "files", "chat"] as const);
    model.rewind(target, only);
    return (await session.rewind({ to, only })).op;
  }
  const outcome = model.preview(action);
  // The plain model has no conflicts. The sync simulation covers the undos that make them.
  if (outcome === "overlap") return undefined;
  if (outcome === "nothing") {
    return void (await expect(session[action]()).rejects.toMatchObject({ code: `NOTHING_TO_${action.toUpperCase()}` }));
  }
  model.invert(action, outcome);
  return (await session[action]()).op;
}

const described = (state: State) => ({ files: PlainModel.visible(state), chat: state.chat.map(String) });

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "random messages, file operations, rewinds and undos match a plain model, also after a rebuild (seed %i)",
  async (seed) => {
    const [home, model, random] = [new TestHome({ watch: seed % 3 !== 2 }), new PlainModel(), new Random(seed)];
    const { dir, id, head } = await home.start();
    let client = await home.connect();
    model.points.set(head, model.state);

    for (let step = 0; step < STEPS; step++) {
      for (let edits = random.pick([0, 0, 1, 2, 5]); edits > 0; edits--) changeFiles(dir, model, random);
      if (step === STEPS / 2) {
        await home.kill();
        client = await home.connect();
      }
      const op = await act(client.session(id), model, random);
      if (op) model.points.set(op, model.state);
      expect({ files: snapshot(dir), chat: await chat(client.session(id)) }, `step ${step}`).toEqual(
        described(model.state),
      );
    }

    expect(await client.verify()).toMatchObject({ ok: true, problems: [] });
    // With the journal folded and every derived table emptied, only the documents and the objects are left.
    await home.stop();
    const store = new Store(join(home.home, "store.db"));
    for (const table of ["ops", "cells", "positions", "branches", "stats", "journal"])
      store.database.exec(`DELETE FROM ${table}`);
    store.close();
    expect(await home.json(["verify", "--rebuild"])).toMatchObject({ ok: true, problems: [] });
    const session = (await home.connect()).session(id);
    for (const [at, state] of model.points) {
      const copy = home.folder();
      await session.materialize({ at, dir: copy });
      expect({ files: snapshot(copy), chat: await chat(session, at) }).toEqual(described(state));
    }
  },
);
