// The floor for a poll: the hub's own stack, one route, one indexed query.
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { sha256 } from "../core/protocol/ids";
import { connect } from "../hub/db/connect";

void connect(process.argv[2] as string, process.env.DATABASE_URL).then((db) => {
  const app = new Hono().post("*", async (c) =>
    c.json(
      await db
        .selectFrom("devices")
        .selectAll()
        .where("token_hash", "=", sha256(c.req.header("authorization")?.slice(7) ?? ""))
        .executeTakeFirstOrThrow(),
    ),
  );
  serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
    console.log(`listening on http://127.0.0.1:${port}`),
  );
});
