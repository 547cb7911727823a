// Recorded values beside the source, and the choice of test and call.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { fixture } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const notes = (tab) => tab.texts(".source .values");

test("the first sample shows the failing call, and a passing one when that is chosen", () =>
  visit(browser, `${FILE_URL}#tab=locate&sample=values`, async (tab) => {
    assert.equal(await tab.text(".call b"), "delivery_fee(code='FREE10', total=40)");
    assert.match(await tab.text(".call .account"), /passes with code='free10'/);
    assert.match(await tab.text(".line.current .values"), /^False/);
    assert.equal((await notes(tab)).at(-1), "returned 5");
    assert.equal(await tab.text(".failure pre"), "where 45 = checkout([(20, 2)], 'FREE10')");
    await tab.choose("Test", "test_fees.py::test_free_delivery");
    assert.match(await tab.text(".line.current .values"), /^True/);
    await tab.back();
    assert.match(await tab.text(".line.current .values"), /^False/);
    await tab.click("fees.py:4", ".leads button");
    assert.deepEqual([await notes(tab), await tab.texts(".call")], [[], []]);
  }));

test("a call can be chosen, a selected line lists its rounds, and a saved page keeps them", async () => {
  let saved;
  await visit(browser, FILE_URL, async (tab) => {
    await tab.drop([fixture("xtab/loop-v1.xtab")]);
    await tab.click("stats.py:2", ".leads button");
    assert.equal((await notes(tab)).at(-1), "returned 0");
    await tab.choose("Call", "1");
    assert.deepEqual((await notes(tab)).slice(-2), ["last of 5: best = 9", "returned 9"]);
    await tab.click("last of 5: best = 9", ".values");
    assert.deepEqual(await tab.texts(".call li"), [2, 4, 6, 8, 9].map((best) => `best = ${best}`));
    await tab.checkAccessibility();
    saved = await tab.export("Page with data");
  });
  await visit(browser, pathToFileURL(saved).href, async (tab) => {
    assert.equal((await notes(tab)).at(-1), "returned 9");
  });
});
