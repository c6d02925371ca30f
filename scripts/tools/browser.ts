import { existsSync } from "node:fs";
import { type Browser, chromium } from "playwright-core";
import { fromDebian, onPath, run } from "./install";

const ELSEWHERE = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

export function browserPath(): string {
  const find = (): string | undefined =>
    onPath("chromium", "chromium-browser", "google-chrome") ??
    [...ELSEWHERE, chromium.executablePath()].find(existsSync);
  if (!process.env.CHROMIUM && !find() && !fromDebian("chromium", "fonts-dejavu-core")) {
    try {
      run(process.execPath, ["node_modules/playwright-core/cli.js", "install", "chromium"]);
    } catch {
      // Reported below.
    }
  }
  process.env.CHROMIUM ||= find() ?? "";
  if (!process.env.CHROMIUM)
    throw new Error("Could not get a browser. Install Chromium or Chrome, or set CHROMIUM to one.");
  return process.env.CHROMIUM;
}

/** A browser that can resolve no name but this machine's. */
export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({
    executablePath: browserPath(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
