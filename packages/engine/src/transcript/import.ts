import { basename } from "node:path";
import { nameSchema, type OpId, RespoolError } from "@respool/model";
import type { Log, SecretCount } from "@respool/store";
import {
  openTranscript,
  type Piece,
  START,
  subagentBranch,
  type Transcript,
  type TranscriptFormat,
} from "@respool/transcripts";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { realPath } from "../host-paths.ts";
import { DEFAULT_BRANCH, folderAround, folderShared, locate } from "../locate.ts";
import { countMessages } from "../read/context.ts";
import { start } from "../record/start.ts";
import { isLive, type Scope } from "../scope.ts";
import { keyedImport } from "../secrets/import-keys.ts";
import { describeRedaction } from "../secrets/tell.ts";
import { sourceOf, subagentFiles } from "./files.ts";
import { Importer } from "./importer.ts";

/** A transaction takes pieces up to this much of the file. */
const BATCH_BYTES = 256 * 1024;
const BATCH_PIECES = 32;

export interface ImportRequest {
  file: string;
  /** Any path in the folder that is to have the session. Without it the session has no checkout. */
  dir?: string;
  format?: TranscriptFormat;
}

export interface Imported {
  session: string;
  head: OpId;
  format: TranscriptFormat;
  dir: string | null;
  /** False if an earlier import had started the session. */
  created: boolean;
  added: number;
  messages: number;
  branches: string[];
  warnings: string[];
}

/**
 * Makes a session of a transcript, or adds what is new to the one made before. The file is checked through first, so a
 * refusal creates nothing. An import that is cut short goes on where it stopped.
 */
export async function importTranscript(engine: Engine, call: Call, request: ImportRequest): Promise<Imported> {
  const { store } = engine;
  const path = realPath(request.file);
  const folder = request.dir === undefined ? undefined : folderAround(engine, request.dir);
  const dir = folder?.dir ?? (request.dir === undefined ? undefined : realPath(request.dir));
  const shared = folder && store.shares.in(folder.id)?.session;
  if (shared) throw folderShared(folder.dir, shared);

  const { main, subagents, warnings } = await read(call, path, request.format);
  return engine.turns.run(`import ${dir}`, async () => {
    const earlier = findEarlier(engine, dir, main);
    const id = earlier?.id ?? (await begin(engine, call, dir, main, basename(path)));
    const scope = locate(engine, id, { checkout: dir }, "write");
    const importer = new Importer(scope, call.author);
    const known = earlier ? store.secrets.counts(id) : [];
    call.work.begin("Importing");
    await importer.recall(call.work);
    for (const transcript of [...subagents, main]) await write(scope, call, importer, transcript);
    // The batches were not waited for. One durable commit puts them all on disk.
    store.probe();

    const { tip } = scope.on(DEFAULT_BRANCH);
    return {
      session: id,
      head: tip.id,
      format: main.format,
      dir: dir ?? null,
      created: !earlier,
      added: importer.added,
      messages: countMessages(scope.log.history, tip),
      branches: scope.log.branches().flatMap(({ name }) => (isLive(scope.log, name) ? [name] : [])),
      warnings: [...warnings, ...importer.warnings, ...secretsSince(known, store.secrets.counts(id))],
    };
  });
}

function secretsSince(before: SecretCount[], now: SecretCount[]): string[] {
  const added = now
    .map(({ kind, count }) => ({ kind, count: count - (before.find((old) => old.kind === kind)?.count ?? 0) }))
    .filter(({ count }) => count > 0);
  const total = added.reduce((sum, { count }) => sum + count, 0);
  return total === 0
    ? []
    : [
        describeRedaction(
          total,
          added.map(({ kind }) => kind),
        ),
      ];
}

async function read(
  { work }: Call,
  path: string,
  format: TranscriptFormat | undefined,
): Promise<{ main: Transcript; subagents: Transcript[]; warnings: string[] }> {
  work.begin("Reading");
  const main = await openTranscript(sourceOf(path, work), { name: basename(path), trunk: DEFAULT_BRANCH, format });
  const [subagents, warnings] = [[] as Transcript[], [...main.warnings]];
  for (const file of main.format === "claude-code" ? subagentFiles(path, main.session) : []) {
    try {
      const options = { name: basename(file.path), trunk: subagentBranch(file.subagent), format: main.format };
      const subagent = await openTranscript(sourceOf(file.path, work), options);
      subagents.push(subagent);
      warnings.push(...subagent.warnings);
    } catch (error) {
      if (!(error instanceof RespoolError) || error.code === "CANCELLED") throw error;
      warnings.push(`A subagent was left out. ${error.message}`);
    }
  }
  return { main, subagents, warnings };
}

/** What the session's first op says that it came from: the agent's id for it, or else where the conversation then stood. */
function originOf({ store }: Engine, { format, session, live }: Transcript): string {
  return session === undefined ? keyedImport(store.secrets, `${START}/${live}`) : `${START}/${format}/${session}`;
}

function findEarlier(engine: Engine, dir: string | undefined, transcript: Transcript): Log | undefined {
  const { store } = engine;
  const places = transcript.session === undefined ? [...transcript.keys].map((key) => `${START}/${key}`) : [];
  const origins = new Set([
    originOf(engine, transcript),
    ...places,
    ...places.map((place) => keyedImport(store.secrets, place)),
  ]);
  const folder = dir === undefined ? undefined : (store.folders.at(dir)?.id ?? "");
  const isSame = ({ history, index, id }: Log): boolean => {
    const first = index.first();
    const reading = first && history.reading(first.id);
    const origin = reading?.kind === "session.started" ? reading.body.imported : undefined;
    if (!origin || (dir === undefined && store.folders.checkoutsOf(id).length > 0)) return false;
    return origins.has(origin);
  };
  return store.sessions
    .byActivity(folder)
    .map(({ id }) => store.sessions.get(id))
    .find(isSame);
}

async function begin(
  engine: Engine,
  { author, work }: Call,
  dir: string | undefined,
  transcript: Transcript,
  fileName: string,
): Promise<string> {
  const name = nameSchema.safeParse(transcript.name).data ?? nameSchema.safeParse(fileName).data;
  const started = await start(engine, { author, work }, { dir, name, imported: originOf(engine, transcript) });
  if (started.shared) throw folderShared(started.dir ?? "", started.session);
  return started.session;
}

/** The folder is held only for each batch, so agents that work there meanwhile are not kept waiting. */
async function write(scope: Scope, { work }: Call, importer: Importer, transcript: Transcript): Promise<void> {
  const batch: Piece[] = [];
  const bytes = (): number => work.progress?.bytes ?? 0;
  let from = bytes();
  const commit = async (): Promise<void> => {
    const pieces = batch.splice(0);
    const add = (): void => {
      for (const piece of pieces) importer.add(piece, transcript);
    };
    await scope.exclusive(async () => scope.engine.store.transaction(add, false));
    from = bytes();
    await work.advance(pieces.length);
  };
  for await (const piece of transcript.pieces()) {
    if (importer.has(piece)) continue;
    if (batch.push(piece) >= BATCH_PIECES || bytes() - from > BATCH_BYTES) await commit();
  }
  await commit();
}
