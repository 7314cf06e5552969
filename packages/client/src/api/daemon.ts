import { z } from "zod";

export const healthReply = z.object({
  ok: z.literal(true),
  version: z.string(),
  pid: z.int(),
  host: z.string().describe("The address that it listens on."),
});

export const stopReply = z.object({ pid: z.int() });

export const progress = z.object({
  step: z.string().describe("What is being done, such as `Capturing files`."),
  done: z.int(),
  total: z.int().nullable(),
  bytes: z.int(),
});
export const progressReply = z.object({ progress: progress.nullable() });

export const check = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "failed"]),
  detail: z.string(),
  hint: z.string().optional(),
});
export const doctorReply = z.object({ ok: z.boolean(), checks: z.array(check) });

export const verifyBody = z.strictObject({
  rebuild: z.boolean().optional().describe("First discard all derived data, and derive it again."),
});
export const verifyReply = z.object({
  ok: z.boolean(),
  sessions: z.int(),
  ops: z.int(),
  objects: z.int(),
  problems: z.array(z.object({ message: z.string(), hint: z.string() })),
});

export type HealthReply = z.infer<typeof healthReply>;
export type StopReply = z.infer<typeof stopReply>;
export type Progress = z.infer<typeof progress>;
export type ProgressReply = z.infer<typeof progressReply>;
export type Check = z.infer<typeof check>;
export type DoctorReply = z.infer<typeof doctorReply>;
export type VerifyBody = z.input<typeof verifyBody>;
export type VerifyReply = z.infer<typeof verifyReply>;
