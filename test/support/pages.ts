import { mkdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";

const AXE = readFileSync("node_modules/axe-core/axe.min.js", "utf8");

/** Fails on any serious finding in the document that `root` belongs to. */
export async function expectAccessible(root) {
  const violations = await root.evaluate(
    new Function(
      `${AXE}; return window.axe.run(document, { resultTypes: ["violations"], iframes: false }).then((result) => result.violations)`,
    ),
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}

/** Leaves a picture in out/screenshots for a person to look at. */
export async function screenshot(page, name) {
  mkdirSync("out/screenshots", { recursive: true });
  await page.screenshot({ path: `out/screenshots/${name}.png`, animations: "disabled" });
}
