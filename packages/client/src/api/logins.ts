import { z } from "zod";
import { author } from "./common.ts";

const expires = z.number().describe("In milliseconds since 1970.");

export const linkBody = z.strictObject({
  session: z.string().max(64).optional().describe("The id of the session to open. By default, the list of sessions."),
  author,
});
export const linkReply = z.object({
  url: z.string().describe("The timeline's address. It holds a code that logs in once."),
  expires,
});

export const loginReply = z.object({
  token: z.string().describe("Reaches only the routes that the timeline uses."),
  author: z.string().describe("Whom the link was made for."),
  expires,
});

export type LinkBody = z.input<typeof linkBody>;
export type LinkReply = z.infer<typeof linkReply>;
export type LoginReply = z.infer<typeof loginReply>;
