import { spawn } from "node:child_process";

/** Hands a URL to the desktop's browser, or to the program that `BROWSER` names. False if nothing could be started. */
export function openInBrowser(url: string): Promise<boolean> {
  const [program, ...args] = opener() ?? [];
  if (!program) return Promise.resolve(false);
  // A browser that starts here goes on after the command has ended.
  const child = spawn(program, [...args, url], { stdio: "ignore", detached: true });
  child.unref();
  return new Promise((resolve) => {
    child.once("spawn", () => resolve(true)).once("error", () => resolve(false));
  });
}

function opener(): string[] | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return BROWSER === "none" ? undefined : [BROWSER];
  if (process.platform === "darwin") return ["open"];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  // With no desktop, xdg-open would start a text browser, and spend the code.
  return DISPLAY || WAYLAND_DISPLAY ? ["xdg-open"] : undefined;
}
