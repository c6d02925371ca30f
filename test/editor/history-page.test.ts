import { afterAll, beforeAll, expect, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

/** The page alone, with the test as its editor. */
async function open(repository) {
  const page = await browser.newPage();
  await page.setContent("<docket-history></docket-history>");
  await page.evaluate(() => {
    window.asked = [];
    window.acquireVsCodeApi = () => ({ postMessage: (request) => window.asked.push(request) });
  });
  await page.addScriptTag({ path: "dist/web/history.js" });
  const tell = (data) =>
    page.evaluate(async (data) => {
      window.dispatchEvent(new MessageEvent("message", { data }));
      await document.querySelector("docket-history").updateComplete;
    }, data);
  const last = () => page.evaluate(() => window.asked.at(-1));
  const answer = async (next = null) =>
    tell({ type: "page", turn: (await last()).turn, history: { rows: [], next, repositories: ["a", "b", "c"] } });
  await page.getByRole("heading").waitFor();
  await tell({ type: "start", repository, predicted: false });
  return { page, last, answer };
}

test("the list of indexes shows the one that was picked", async () => {
  const { page, last, answer } = await open("b");
  await answer();
  const list = page.getByLabel("Index");
  for (const name of ["c", "a", "", "b"]) {
    await list.selectOption(name);
    await answer();
    expect([(await last()).query.repository ?? "", await list.inputValue()]).toEqual([name, name]);
  }
});

test("a cursor is not used again while the next page is on its way", async () => {
  const { page, last, answer } = await open("a");
  await answer("second");
  await page.getByRole("button", { name: "Older" }).dblclick();
  await answer("third");
  await page.getByRole("button", { name: "Newer" }).click();
  expect((await last()).query.cursor).toBeUndefined();
});
