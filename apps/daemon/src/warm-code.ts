import { setFlagsFromString } from "node:v8";

/**
 * Has V8 compile each function as it is first called from now on, and keep the result. A daemon is called a few times
 * a minute, so by V8's own rules its code would stay interpreted, or be thrown away between calls.
 */
export function keepCodeWarm(): void {
  for (const flag of ["--always-sparkplug", "--no-lazy-feedback-allocation", "--no-flush-bytecode"])
    setFlagsFromString(flag);
}
