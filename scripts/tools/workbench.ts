import type { Browser, FrameLocator, Locator, Page } from "playwright-core";

/** A code-server window, driven as a person would drive it. */
export class Workbench {
  private constructor(readonly page: Page) {}

  static async open(browser: Browser, address: string): Promise<Workbench> {
    const page = await (
      await browser.newContext({ viewport: { width: 1280, height: 860 }, locale: "en-GB", timezoneId: "UTC" })
    ).newPage();
    page.setDefaultTimeout(30_000);
    await page.goto(address);
    await page.locator('.activitybar a[aria-label^="Docket"]').waitFor({ timeout: 120_000 });
    return new Workbench(page);
  }

  /** The webview in front. */
  get view(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  get status(): Locator {
    return this.page.locator('[id="docket.docket.status"]');
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`);
    await this.pick(title);
  }

  async openFile(name: string, line?: number): Promise<void> {
    await this.quickOpen(line ? `${name}:${line}` : name);
    await this.pick(name.split("/").at(-1) as string);
    await this.page.locator(".tab.active", { hasText: name.split("/").at(-1) }).waitFor();
    await this.page.locator(".view-line").first().waitFor();
  }

  async pick(text: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click();
  }

  async answer(prompt: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-widget", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async theme(name: string): Promise<void> {
    await this.command("Preferences: Color Theme");
    await this.page.locator('input[placeholder*="Color Theme"]').fill(name);
    await this.pick(name);
  }

  /** The text of the hover over a word in the editor. */
  async hover(word: string): Promise<string> {
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
    await this.page.locator(".view-line span span", { hasText: word }).first().hover({ force: true });
    const hover = this.page.locator(".monaco-hover:visible").first();
    return hover.waitFor({ timeout: 3000 }).then(
      () => hover.innerText(),
      () => "",
    );
  }

  private async quickOpen(text: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-box input").fill(text);
  }
}
