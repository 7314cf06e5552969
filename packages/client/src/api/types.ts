export type { ChangedPath, ConflictedPath, SkippedPath, Where } from "./common.ts";
export type {
  Check,
  DoctorReply,
  HealthReply,
  Progress,
  ProgressReply,
  StopReply,
  VerifyBody,
  VerifyReply,
} from "./daemon.ts";
export type { MaterializeBody, MaterializeReply, RewindBody, RewindReply, UndoBody, UndoReply } from "./move.ts";
export type {
  AtQuery,
  ContextQuery,
  ContextReply,
  DiffQuery,
  DiffReply,
  EventsQuery,
  NeutralMessage,
  OpSummary,
  OpsQuery,
  OpsReply,
  ShowReply,
  TreeQuery,
  TreeReply,
} from "./read.ts";
export type {
  CheckpointBody,
  CheckpointReply,
  LeaseBody,
  LeaseReply,
  MessageBody,
  MessageReply,
  PatchBody,
  PatchReply,
  ReleaseReply,
  RenewBody,
} from "./record.ts";
export type { SessionSummary, SessionsQuery, SessionsReply, StartBody, StartReply, StatusReply } from "./sessions.ts";
export type {
  InvitesReply,
  JoinBody,
  JoinReply,
  PeerStatus,
  RemovedReply,
  ResolveBody,
  ResolveReply,
  ShareBody,
  ShareReply,
  SyncBody,
  SyncReply,
} from "./share.ts";
