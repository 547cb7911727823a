// The main path, in every browser, from a file and from a server.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { FILE_URL, FIREFOX, launch, serve, visit } from "./lib/browser.js";
import { fixture, inProject, scratch } from "./lib/files.js";

const browser = await launch();
const server = await serve();
after(() => browser.close());

for (const [origin, url] of [["a file", FILE_URL], ["localhost", server.url]]) {
  describe(`opened from ${origin}`, () => {
    test("coverage and results give the suspect, its source and its evidence", () =>
      visit(browser, url, async (tab) => {
        assert.match(await tab.text("main"), /which lines to read first[^]*Nothing leaves your browser/);
        const files = [fixture("tools/python/sqlite-line"), fixture("tools/python/src/shop")];
        // Firefox's driver cannot drag from outside the window.
        await (FIREFOX ? tab.pick(...files) : tab.drop(files));
        assert.match(await tab.text(".failures"), /^3 failing tests.*assert 2760 == 1689.*in apply_coupon/);
        await tab.choose("Method", "crosstab");
        assert.equal((await tab.texts(".suspect .place"))[0], "pricing.py:36–39");
        assert.match(await tab.text(".conclusion"), /Strongly tied to failure.*All 3 failing tests ran it/);

        await tab.click("total -= amount * 10", ".line");
        assert.equal(await tab.text(".why h2"), "pricing.py:38");
        assert.deepEqual(await tab.texts(".crosstab td b"), ["3", "0", "1", "9"]);
        assert.deepEqual(await tab.texts(".crosstab td small"), ["0.923", "2.08", "3.08", "6.92"]);
        assert.deepEqual((await tab.texts(".line.current .gutter span")).slice(0, 3), ["38", "3", "1"]);

        await tab.click("Map");
        assert.match(await tab.text(".treemap .heat-5"), /^apply_coupon#1$/);
        await tab.click("Matrix");
        assert.equal(await tab.page.$eval(".matrix [role=img]", (row) => row.ariaLabel), "Run by 3 failing and 1 passing of these tests");
      }));

    test("every sample opens with one click", () =>
      visit(browser, url, async (tab) => {
        const samples = [
          ["See what happened", ".source", /kind = 'free'/],
          ["Beyond coverage", ".experiments", /This edit makes/],
          ["Locate a fault", ".suspect", /^1pricing\.py:3[6-9]/],
          ["Several faults", ".faults", /At least 2 separate faults/],
          ["A firmware log", ".source", /PLANTED BUG/],
          ["Evaluate methods", ".report", /crosstab[^]*tarantula/],
          ["Compare versions", ".headline", /behaves? differently/],
        ];
        for (const [title, selector, shown] of samples) {
          await tab.click(title);
          assert.match(await tab.text(selector), shown);
          await tab.back();
        }
      }));

    test("the page's policy forbids the network", () =>
      visit(browser, url, async (tab) => {
        const probe = `${server.url}probe`;
        const attempt = (probe) => {
          const refusal = new Promise((done) => document.addEventListener("securitypolicyviolation", (e) => done(e.effectiveDirective)));
          return fetch(probe).then(() => "fetched", () => refusal);
        };
        assert.equal(await tab.page.evaluate(attempt, probe), "connect-src");
        assert.deepEqual(server.asked.filter((path) => path !== "/"), []);
        tab.forgive(/probe/);
      }));
  });
}

test("a reload keeps the files, and a file that changed on disk is replaced by its next drop", () =>
  visit(browser, FILE_URL, async (tab) => {
    const runs = (cells) => `test,m.c:1,m.c:9,result\na,${cells},fail\nb,0,0,pass\n`;
    const file = `${scratch({ "runs.csv": runs("1,0") })}/runs.csv`;
    const shown = async () => [await tab.text(".verdicts"), await tab.text(".why h2")];
    await tab.pick(file);
    writeFileSync(file, runs("0,1"));
    await tab.pick(file);
    assert.deepEqual(await shown(), ["1 failed1 passed", "m.c:9"]);
    await tab.reload();
    assert.deepEqual(await shown(), ["1 failed1 passed", "m.c:9"]);
  }));

test("a serial log and its ELF rank by probe as the board did", () =>
  visit(browser, FILE_URL, async (tab) => {
    const sample = inProject("examples/firmware-c/sample");
    const printed = [...readFileSync(`${sample}/serial.log`, "utf8").matchAll(/rank (\d+) (probe \d+) ef (\d+) ep (\d+) nf (\d+) np (\d+)/g)];
    assert.ok(printed.length >= 5);
    await tab.pick(sample);
    await tab.choose("Method", "crosstab");
    await tab.choose("By", "probe");
    for (const [, rank, probe, ef, ep, nf, np] of printed) {
      await tab.click(new RegExp(`^${probe}$`), ".suspect .context");
      assert.match(await tab.text(".why h2 + p"), new RegExp(`^Rank ${rank}\\b.*${probe}$`));
      assert.deepEqual(await tab.texts(".crosstab td b"), [ef, nf, ep, np]);
    }
  }));
