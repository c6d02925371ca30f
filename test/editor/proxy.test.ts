import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { scratchEnv, startHubProcess } from "../../scripts/tools/processes";
import { OWNER } from "../../scripts/tools/sample";
import { Visitor } from "../../scripts/tools/visitor";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { scratch, write } from "../support/files";

test("a machine links and polls through the proxy that the editor is set to use", async () => {
  const home = scratch();
  const [key, cert] = [join(home, "key.pem"), join(home, "cert.pem")];
  execFileSync(
    "openssl",
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      cert,
      "-subj",
      "/CN=hub.invalid",
      "-addext",
      "subjectAltName=DNS:hub.invalid",
    ],
    { stdio: "pipe" },
  );
  const env = { ...scratchEnv(home), NODE_EXTRA_CA_CERTS: cert };
  const hub = await startHubProcess(join(home, "hub"), env);
  const paths = [];
  const tls = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (incoming, outgoing) => {
    paths.push(incoming.url);
    incoming.pipe(
      request(hub.url + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  // The hub's name exists only inside this proxy, which goes nowhere else.
  const proxy = createServer().on("connect", ({ url }, socket) => {
    if (url !== "hub.invalid:443") return socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tls.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const settings = { "http.proxy": `http://127.0.0.1:${proxy.address().port}`, "http.systemCertificates": false };
  write(join(home, "editor/data/Machine/settings.json"), JSON.stringify(settings));
  const [server, browser] = await Promise.all([
    startCodeServer(join(home, "editor"), { env, vsix: VSIX, settings }),
    launchBrowser(),
  ]);
  onTestFinished(() => Promise.all([browser.close(), server.stop(), hub.stop(), proxy.close()]));
  const owner = new Visitor(hub.url);
  await owner.visit(hub.ownerLink, { ...OWNER, team: "Proxied team", password: "a long enough phrase" });
  const editor = await Workbench.open(browser, `${server.url}?folder=${scratch()}`);
  await editor.command("Docket: Link to Hub");
  await editor.answer("hub address", "https://hub.invalid");
  await editor.answer("link code", await owner.shownOnce("/me/link-code"));
  await editor.pick("Not now");
  await expect
    .poll(() => editor.page.locator(".notification-list-item-message").allInnerTexts().then(String), {
      timeout: 10_000,
    })
    .toContain("Linked to Proxied team as Sample Owner.");
  await expect.poll(() => paths.slice(0, 2)).toEqual(["/api/v1/link", "/api/v1/sync"]);
});
