import * as api from "@respool/client/api";
import { sessionNamed } from "@respool/engine";
import { RespoolError } from "@respool/model";
import { bearerToken } from "@respool/server";
import { LOGIN_PATH, PAGE_PATH } from "../access.ts";
import type { Logins } from "../logins.ts";
import type { Router } from "../router.ts";

export function loginRoutes(router: Router, logins: Logins): void {
  router.add(
    {
      name: "ui",
      method: "POST",
      path: "/v1/links",
      summary: "Make a link to the timeline, which logs in once",
      input: api.linkBody,
      reply: api.linkReply,
    },
    ({ call, input: { session }, request }) => {
      const place = session === undefined ? "" : `s/${sessionNamed(router.engine, session).id}`;
      const { code, expires } = logins.newCode(call.author);
      // A browser sends the fragment nowhere, so no proxy's log gets the code.
      return { url: `http://${request.host}${PAGE_PATH}#/${place}?code=${code}`, expires };
    },
  );
  router.add(
    {
      name: "logIn",
      method: "POST",
      path: LOGIN_PATH,
      summary: "Spend a link's code, sent as the token, on a token for the page",
      reply: api.loginReply,
    },
    ({ request }) => {
      const login = logins.spend(bearerToken(request) ?? "");
      if (login) return login;
      throw new RespoolError("UNAUTHORIZED", "This route takes a link's code, once.", "`respool ui` makes one.");
    },
  );
}
