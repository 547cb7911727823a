// Every view in light and dark, wide and narrow: no serious axe-core finding, and no sideways scroll.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { inProject, scratch } from "./lib/files.js";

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

test("in a low window, red bars leave the ranking its rows", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.page.setViewport({ width: 1280, height: 600 });
    await tab.drop([inProject("examples/three-faults")]);
    await tab.drop([scratch({ "a.zip": "", "b.tar.gz": "<html>", "c.xtab": "" })]);
    assert.equal((await tab.texts(".bad-file")).length, 2);
    for (const part of [...(await tab.page.$$(".bad-file")), ...(await tab.page.$$(".suspect")).slice(0, 2)]) {
      assert.ok(await part.isIntersectingViewport({ threshold: 0.99 }));
    }
    await tab.checkAccessibility();
  }));

test("on a phone, Compare shows every line whole", () =>
  visit(browser, `${FILE_URL}#tab=compare&sample=compare`, async (tab) => {
    await tab.page.setViewport({ width: 375, height: 700 });
    await tab.settled();
    const fits = await tab.page.$$eval(".sides .line-pair > div > :last-child", (all) => all.map((code) => code.scrollWidth <= code.clientWidth));
    assert.deepEqual([...new Set(fits)], [true]);
    assert.ok((await tab.texts(".sides .removed")).length > 0 && (await tab.texts(".sides .current")).length > 0);
    assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), 375);
  }));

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
