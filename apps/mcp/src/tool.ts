import type { CallOptions, SessionClient } from "@respool/client";
import { z } from "zod";

/** What a tool acts on. Pass `options` to each call, so that cancelling the request cancels it. */
export interface Target {
  session: SessionClient;
  options: CallOptions;
}

export interface Outcome {
  /** The structured content: the fields of the command's JSON. */
  reply: object;
  lines: string[];
  /** What the model must know besides. Some clients show it only the text, and some only the structure, so both get these. */
  notes?: string[];
  /** The log's conversation has gained or lost messages, which the agent's own may not have. */
  movedChat?: boolean;
}

interface Definition<Input> {
  description: string;
  /** It only `reads`, or `adds` to the log, or `replaces` files or messages. */
  effect: "reads" | "adds" | "replaces";
  /** Whether this call changes nothing, whatever others of the tool do. */
  onlyReads?(input: Input): boolean;
  run(input: Input, target: Target): Promise<Outcome>;
}

export interface Tool extends Definition<Record<string, unknown>> {
  input: z.ZodType<Record<string, unknown>>;
}

/** Defines a tool that takes these fields and no others. None may name a folder, a command or a session. */
export function tool<Shape extends z.ZodRawShape>(
  definition: { input: Shape } & Definition<z.output<z.ZodObject<Shape, z.core.$strict>>>,
): Tool {
  return { ...definition, input: z.strictObject(definition.input) };
}
