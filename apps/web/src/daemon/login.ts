import { Client, RespoolError } from "@respool/client/browser";
import { createContext, use } from "react";
import { place, slide, writeAddress } from "../place.ts";
import { Signal } from "../signal.ts";
import { recall, remember } from "../storage.ts";

export interface Login {
  client: Client;
  /** Whom the page acts as. */
  author: string;
}

export const login = new Signal<Login | "entering" | { problem: string }>("entering");
export const LoginContext = createContext<Login | undefined>(undefined);

let inUse: string | undefined;

export function useLogin(): Login {
  return use(LoginContext) as Login;
}

/** Logs in by the code of the link that opened the page, and of any that is pasted later. Otherwise, as last time. */
export function followLinks(): void {
  const follow = (): boolean => {
    const { code } = place.get();
    if (code === undefined) return false;
    slide({ code: undefined });
    writeAddress();
    void spend(code);
    return true;
  };
  place.subscribe(follow);
  if (!follow()) resume("This browser has not followed a link to the timeline.");
}

/** Gives up this tab's token, and leaves alone a newer one that another tab has stored. */
export function logOut(problem: string): void {
  if (recall("token") === inUse) remember("token", undefined);
  login.set({ problem });
}

async function spend(code: string): Promise<void> {
  login.set("entering");
  try {
    const { token, author } = await clientWith(code).logIn();
    remember("token", token);
    remember("author", author);
    enter(token, author);
  } catch (error) {
    const isSpent = error instanceof RespoolError && error.code === "UNAUTHORIZED";
    resume(isSpent ? "That link has been used, or has expired." : "The daemon did not answer.");
  }
}

function resume(problem: string): void {
  const [token, author] = [recall("token"), recall("author")];
  if (token && author) enter(token, author);
  else login.set({ problem });
}

function enter(token: string, author: string): void {
  inUse = token;
  login.set({ client: clientWith(token), author });
}

function clientWith(token: string): Client {
  // Relative, so that it also works under a proxy's prefix.
  return new Client({ url: new URL("..", location.href).href, token });
}
