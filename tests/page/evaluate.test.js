// Evaluate: a study's plots and tables, and the way through to one case.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { command, inProject, scratch } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const plotted = (tab) => tab.page.$$eval("[data-chart=exam] .series", (all) => [...new Set(all.map((series) => series.dataset.method))].sort());

test("the Siemens sample gives the command's results, and plots that answer to the pointer", () =>
  visit(browser, `${FILE_URL}#tab=evaluate&sample=evaluate`, async (tab) => {
    const siemens = inProject("examples/siemens.xtab");
    assert.equal(readFileSync(await tab.export("CSV"), "utf8"), command("evaluate", siemens, "--format", "csv"));
    assert.match(await tab.text(".report td"), /\b51\D+76\D+2\b/);
    assert.deepEqual(await plotted(tab), ["crosstab", "tarantula"]);
    await tab.click("ochiai", "label");
    await tab.click(/^tarantula$/, "label");
    assert.deepEqual(await plotted(tab), ["crosstab", "ochiai"]);

    const mark = (await tab.page.$$("[data-chart=exam] [data-method=ochiai] [data-case]")).at(-1);
    await mark.hover();
    await tab.page.waitForSelector(".tip");
    const tip = await tab.text(".tip");
    assert.match(tip, /ochiai[^]*\d%/);
    await mark.click();
    await tab.settled();
    const name = await tab.text(".faults span b");
    assert.ok(name && tip.includes(name), `${name} is not in ${tip}`);
    const ranking = command("locate", siemens, "--case", name, "--method", "ochiai", "--keep-test-code", "--all", "--format", "csv");
    assert.equal(readFileSync(await tab.export("CSV"), "utf8"), ranking);
    await tab.click("Known fault");
    assert.match(await tab.text(".suspect[aria-current]"), /known fault/);
  }));

test("a study keeps its options and its scroll position through a case, Back and Cancel", () =>
  visit(browser, `${FILE_URL}#tab=evaluate&sample=evaluate&methods=ochiai,op2&ties=worst`, async (tab) => {
    assert.match(await tab.text(".conclusion"), /^By op2, you read a mean of [\d.]+ elements to reach a fault, against [\d.]+ by ochiai/);
    await tab.choose("Against", "op2");
    await tab.choose("Sort", "ochiai");
    const efforts = (await tab.texts('.cases [title="Rank it by ochiai"]')).map((text) => Number(text.split(" ")[1]));
    assert.deepEqual(efforts, efforts.toSorted((a, b) => b - a));
    const study = () => tab.page.evaluate(() => [location.hash, ...[".report", ".cases"].map((part) => document.querySelector(part).scrollTop)]);
    await tab.page.$$eval(".report, .cases", (parts) => parts.forEach((part) => (part.scrollTop = 400)));
    await tab.settled();
    const before = await study();
    for (const leave of [() => tab.click("All cases"), () => tab.back()]) {
      const figure = (await tab.page.$$('.cases [title="Rank it by op2"]'))[10];
      const effort = (await figure.evaluate((button) => button.textContent)).split(" ")[1];
      await figure.click();
      await tab.settled();
      assert.match(await tab.text(".faults"), new RegExp(`at rank (\\d+–)?${effort}(?![\\d–])`));
      await leave();
      assert.deepEqual(await study(), before);
    }
    const cancelled = tab.cancelWhenOffered();
    await tab.click("Sample 10%", "label");
    await cancelled;
    await tab.settled();
    assert.equal((await study())[0], before[0]);
    assert.deepEqual(await plotted(tab), ["ochiai", "op2"]);
  }));

test("a dropped folder of cases opens Evaluate, with its names as text", () =>
  visit(browser, FILE_URL, async (tab) => {
    const table = "test,m.c:1,m.c:5,m.c:9,result\na,1,1,0,fail\nb,1,0,0,pass\nc,1,0,1,pass\n";
    const odd = "<img src=x>/v&amp;1";
    const cases = { [odd]: "m.c:5\n", "plain/v2": "m.c:1\n" };
    await tab.drop([scratch(Object.fromEntries(Object.entries(cases).flatMap(([name, fault]) => [[`${name}/t.csv`, table], [`${name}/faults.txt`, fault]])))]);
    const listed = [`${odd}crosstab 1tarantula 1`, "plain/v2crosstab 2tarantula 2"];
    assert.deepEqual(await tab.texts(".cases .row"), listed);
    assert.equal(await tab.page.$("img"), null);
    await tab.choose("Add", "jaccard");
    assert.deepEqual(await plotted(tab), ["crosstab", "jaccard", "tarantula"]);
    await tab.back();

    const svg = readFileSync(await tab.download(() => tab.click("Save as SVG")), "utf8");
    const read = (svg) => [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("[data-case]")].map((mark) => mark.dataset.case);
    assert.ok((await tab.page.evaluate(read, svg)).includes(odd));
    const saved = pathToFileURL(await tab.export("Page with data")).href;
    await visit(browser, saved, async (other) => assert.deepEqual(await other.texts(".cases .row"), listed));

    await tab.choose("Add", "sober");
    assert.match(await tab.text(".report"), /sober is not measured/);
    assert.deepEqual(await plotted(tab), ["crosstab", "tarantula"]);
    await tab.click(/^sober$/, "label");
    assert.doesNotMatch(await tab.text(".report"), /sober/);

    await tab.click("plain/v2", ".cases .title");
    assert.match(await tab.text(".faults"), /Known fault m\.c:1 at rank 2/);
    await tab.drop([scratch({ "m.c": "first();\n".repeat(9) })]);
    assert.match(await tab.text(".line.current"), /first\(\)/);
  }));

/** Cases whose fault is read first, and then so many in which it is read third. */
function study(easy, hard) {
  const table = "test,m.c:1,m.c:5,m.c:9,result\na,1,1,0,fail\nb,1,0,0,pass\nc,1,0,1,pass\n";
  const files = (_, at) => [[`v${at}/t.csv`, table], [`v${at}/faults.txt`, at < easy ? "m.c:5\n" : "m.c:9\n"]];
  return scratch(Object.fromEntries(Array.from({ length: easy + hard }, files).flat()));
}

test("Sort names the order that the list is in", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([study(1, 1)]);
    const order = async () => [await tab.text("select[name=Sort] :checked"), await tab.texts(".cases .title")];
    await tab.choose("Sort", "tarantula");
    assert.deepEqual(await order(), ["tarantula, worst first", ["v1", "v0"]]);
    await tab.click(/^tarantula$/, "label");
    assert.deepEqual(await order(), ["name", ["v0", "v1"]]);
    await tab.choose("Add", "sober");
    assert.doesNotMatch(await tab.text("select[name=Sort]"), /sober/);
  }));

test("the outliers that a stack has no room for can be opened", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([study(40, 10)]);
    await tab.click("+2", "[data-chart=programs] [data-cases] text");
    assert.deepEqual(await tab.texts(".stacked-cases button"), ["v48", "v49"]);
    await tab.click("v49", ".stacked-cases button");
    assert.equal(await tab.text(".faults span b"), "v49");
  }));
