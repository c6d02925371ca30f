// Stands where @vscode/test-electron expects VS Code's executable, and runs the same suite in code-server.
import { join } from "node:path";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";

const args = process.argv.slice(2);
const server = await startCodeServer(join(process.env.HOME, "editor"), { env: process.env });
const browser = await launchBrowser();
const page = await browser.newPage();
const remote = (name) => [
  name,
  `vscode-remote://${new URL(server.url).host}${args.find((arg) => arg.startsWith(`--${name}=`)).slice(name.length + 3)}`,
];
await page.exposeFunction("codeAutomationLog", (_level, values) => console.log(...values));
const exitCode = await new Promise((resolve) => {
  setTimeout(resolve, 240_000, 124);
  const query = new URLSearchParams({
    folder: args[0],
    payload: JSON.stringify(["extensionDevelopmentPath", "extensionTestsPath"].map(remote)),
  });
  void page.exposeFunction("codeAutomationExit", resolve).then(() => page.goto(`${server.url}?${query}`));
});
await browser.close();
await server.stop();
process.exit(exitCode);
