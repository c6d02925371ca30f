import type { Hono } from "hono";
import { incidentName } from "../../core/protocol/terms";
import type { Env, Hub } from "../context";
import { askById } from "../domain/asking";
import { assertReadable, readTranscript } from "../domain/grants";
import { only } from "./guards";
import { page } from "./layout";
import { Time } from "./parts";

export function readerPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;

  // The page holds no transcript text. Its script posts for that, which no prefetch, cache or history will repeat.
  app.get("/asks/:id", only(hub, "admin"), async (c) => {
    const ask = await askById(store.db, c.req.param("id"));
    assertReadable(ask, store.now());
    const { name } = await store.db
      .selectFrom("members")
      .select("name")
      .where("id", "=", ask.member_id)
      .executeTakeFirstOrThrow();
    return page(
      c,
      `Transcript for ${incidentName(ask.incident_id)}`,
      <>
        <p class="quiet">
          <span class="while-readable">
            Shared by {name} until <Time at={ask.ends_at ?? 0} />. They can see that you opened it.{" "}
          </span>
          <a href={`/cases/${ask.incident_id}`}>Back to the incident</a>
        </p>
        <docket-reader ask={ask.id} />
        <noscript>The reader needs JavaScript.</noscript>
        <script src="/assets/reader.js" />
      </>,
    );
  });

  app.post("/asks/:id/transcript", only(hub, "admin"), async (c) =>
    c.body(new Uint8Array(await readTranscript(store, c.var.member, c.req.param("id"))), 200, {
      "content-type": "application/json",
    }),
  );

  app.get("/asks/:id/status", only(hub, "admin"), async (c) => {
    assertReadable(await askById(store.db, c.req.param("id")), store.now());
    return c.json({ readable: true });
  });
}
