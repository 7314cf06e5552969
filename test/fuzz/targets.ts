import * as daemon from "./daemon.ts";
import * as disk from "./disk.ts";
import * as model from "./model.ts";
import type { Target } from "./target.ts";
import { transcripts } from "./transcripts.ts";
import { changes, frames } from "./wire.ts";

export const PARSERS: Record<string, Target> = { ...model, transcripts, frames, changes, ...disk };
export const ON_DAEMON: Record<string, Target> = { ...daemon };
