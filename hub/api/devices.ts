import { createRoute, type OpenAPIHono } from "@hono/zod-openapi";
import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { API, LARGEST_PAYLOAD } from "../../core/protocol/terms";
import {
  Ask,
  GrantQuery,
  Id,
  LinkReply,
  LinkRequest,
  Problem,
  SyncReply,
  SyncRequest,
  Unlinked,
} from "../../core/protocol/wire";
import type { Env, Hub } from "../context";
import { linkDevice, removeDevice } from "../domain/devices";
import { acceptGrant } from "../domain/grants";
import { actorOfCaller, wireAsks } from "../domain/polling";
import { largestBody } from "../limits";
import { bearer, json, REFUSALS, reply } from "./shapes";

/** What a developer's machine calls. The hub never calls a machine. */
export function deviceApi(app: OpenAPIHono<Env>, { store, polling, limits }: Hub): void {
  const device = createMiddleware<Env>(async (c, next) => {
    c.set("caller", await polling.authenticate(bearer(c)));
    await next();
  });
  const security = [{ device: [] }];

  app.openapi(
    createRoute({
      method: "post",
      path: `${API}/link`,
      summary: "Link a device with a one-time code",
      middleware: largestBody(4096, "4 KiB"),
      request: { body: json(LinkRequest, "The code, and the device's public key.") },
      responses: {
        200: reply(LinkReply, "The device's token."),
        429: reply(Problem, "Too many wrong codes."),
        ...REFUSALS,
      },
    }),
    async (c) =>
      c.json(
        await limits.attempt(c, undefined, () => store.write((change) => linkDevice(change, c.req.valid("json")))),
        200,
      ),
  );

  app.openapi(
    createRoute({
      method: "post",
      path: `${API}/sync`,
      summary: "Exchange state with the hub",
      security,
      middleware: [device, largestBody(4 << 20, "4 MiB")] as const,
      request: { body: json(SyncRequest, "What the hub should mirror.") },
      responses: { 200: reply(SyncReply, "Asks, cases and team settings."), ...REFUSALS },
    }),
    async (c) => c.json(await polling.poll(c.var.caller, c.req.valid("json")), 200),
  );

  app.openapi(
    createRoute({
      method: "put",
      path: `${API}/asks/{id}/grant`,
      summary: "Deliver a signed grant",
      security,
      middleware: [device, largestBody(LARGEST_PAYLOAD, "20 MB")] as const,
      request: {
        params: z.object({ id: Id }),
        query: GrantQuery,
        body: {
          description: "The signed bytes: a payload in JSON.",
          content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } },
        },
      },
      responses: {
        200: reply(Ask, "The ask as it now stands, which may be closed."),
        403: reply(Problem, "The signature or the device is wrong."),
        ...REFUSALS,
      },
    }),
    async (c) => {
      const { caller } = c.var;
      const ask = await acceptGrant(
        store,
        actorOfCaller(caller),
        caller,
        c.req.valid("param").id,
        c.req.valid("query"),
        Buffer.from(await c.req.arrayBuffer()),
      );
      return c.json((await wireAsks(store.db, [ask]))[0] as Ask, 200);
    },
  );

  app.openapi(
    createRoute({
      method: "delete",
      path: `${API}/device`,
      summary: "Unlink this device, closing its asks and grants",
      security,
      middleware: device,
      responses: { 200: reply(Unlinked, "Done."), ...REFUSALS },
    }),
    async (c) => {
      await store.write((change) => removeDevice(change, actorOfCaller(c.var.caller), c.var.caller));
      return c.json({ unlinked: true as const }, 200);
    },
  );
}
