import { LIMITS } from "@respool/model";

export const MAX_FRAME: number = LIMITS.frame;
