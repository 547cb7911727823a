// Every view in light and dark, wide and narrow: no serious axe-core finding, and no sideways scroll.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { FILE_URL, launch, visit } from "./lib/browser.js";

const browser = await launch();
after(() => browser.close());

const VIEWS = [
  "",
  "tab=locate&sample=values",
  "tab=locate&sample=locate",
  "tab=locate&sample=locate&pane=map",
  "tab=locate&sample=locate&pane=matrix",
  "tab=locate&sample=faults",
  "tab=locate&sample=evidence",
  "tab=evaluate",
  "tab=evaluate&sample=evaluate",
  "tab=compare",
  "tab=compare&sample=compare",
  "tab=compare&sample=compare&pane=measures",
];

for (const [scheme, width] of [["light", 1440], ["dark", 380]]) {
  test(`${scheme}, ${width} pixels wide`, (t) =>
    visit(browser, FILE_URL, async (tab) => {
      await tab.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
      await tab.page.setViewport({ width, height: 860 });
      for (const view of VIEWS) {
        await t.test(view || "first sight", async () => {
          await tab.page.evaluate((view) => (location.hash = view), view);
          await tab.settled();
          await tab.checkAccessibility();
          assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), width);
        });
      }
    }));
}

test("the colour scheme follows the system until the user picks one", () =>
  visit(browser, FILE_URL, async (tab) => {
    const isDark = () => tab.page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
    await tab.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    assert.equal(await isDark(), true);
    await tab.press("d");
    await tab.page.reload();
    await tab.page.waitForSelector("header");
    assert.equal(await isDark(), false);
  }));
