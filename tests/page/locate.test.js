// Working the list: methods, search, clearing, verdicts, separate faults, keys, the URL and exports.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { command, fixture, inProject, scratch, tryCommand } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const SAMPLE = `${FILE_URL}#tab=locate&sample=locate&method=crosstab`;
const places = (tab) => tab.texts(".suspect .place");
const selected = (tab) => tab.text(".suspect[aria-current] .place");

test("each method and granularity ranks as the command does", () =>
  visit(browser, FILE_URL, async (tab) => {
    const folder = fixture("tools/c/lcov-per-test");
    await tab.drop([folder]);
    for (const [method, by] of [["dstar", "line"], ["adaptive", "line"], ["ochiai", "branch"], ["tarantula", "function"], ["op2", "file"]]) {
      await tab.choose("Method", method);
      await tab.choose("By", by);
      const { suspects } = JSON.parse(command("locate", folder, "--all", "--method", method, "--by", by, "--format", "json"));
      const rows = await tab.page.$$eval(".suspect", (rows) => rows.slice(0, 5).map((row) => row.title));
      assert.ok(rows.length > 0);
      assert.deepEqual(rows, suspects.filter((suspect) => !suspect.follows).slice(0, 5).map((suspect) => suspect.element));
      assert.deepEqual(JSON.parse(readFileSync(await tab.export("JSON"), "utf8")).suspects, suspects);
    }
  }));

test("where there is more than coverage, evidence ranks as the command does and gives its reasons", () =>
  visit(browser, FILE_URL, async (tab) => {
    const pack = fixture("xtab/evidence-v1.xtab");
    await tab.drop([pack]);
    const { suspects } = JSON.parse(command("locate", pack, "--all", "--method", "evidence", "--format", "json"));
    assert.deepEqual(JSON.parse(readFileSync(await tab.export("JSON"), "utf8")).suspects, suspects);
    const reasons = await tab.texts('[aria-label="Reasons"] li');
    assert.ok(reasons.includes("Line 2 has changed."));
    assert.deepEqual(reasons, suspects[0].reasons.map((reason) => reason.text));
  }));

test("the page opens with what why says: the failing tests, what to read, and the experiments", () =>
  visit(browser, `${FILE_URL}#tab=locate&sample=evidence`, async (tab) => {
    const { causes, experiments } = JSON.parse(tryCommand("why", inProject("examples/invoice.xtab"), "--format", "json").stdout);
    const [{ tests, functions, confidence }] = causes;
    assert.deepEqual(await tab.texts(".failure b"), tests.map((test) => test.name));
    assert.deepEqual(await tab.texts(".failure code"), tests.map((test) => test.message.split("\n")[0]));
    assert.equal(await tab.text(".leads .note"), confidence.text);
    assert.ok(functions[0].element.endsWith(await selected(tab)));
    const [hunk] = experiments.search.culprits[0].hunks;
    for (const part of [".experiments", ".why"]) {
      assert.deepEqual((await tab.texts(`${part} .diff code`)).slice(0, 2), [`− ${hunk.removed[0].trim()}`, `+ ${hunk.added[0].trim()}`]);
    }
    assert.match(await tab.text(".experiments"), /A hint, not a fix/);
    await tab.choose("Method", "crosstab");
    assert.ok(!functions[0].element.endsWith(await selected(tab)), "coverage alone must miss this bug");
  }));

test("the map names rank 1, however small its function is", () =>
  visit(browser, FILE_URL, async (tab) => {
    const lines = Array.from({ length: 3000 }, (_, at) => `big${at % 5}.c:${at + 1}`);
    await tab.drop([scratch({ "t.csv": `test,tiny.c:1,${lines},result\na,1,${lines.map(() => 1)},fail\nb,0,${lines.map(() => 1)},pass\n` })]);
    await tab.click("Map");
    assert.equal(await tab.text(".treemap [aria-current]"), "tiny.c#1");
  }));

test("on a phone the Tests dialog shows each name whole", () =>
  visit(browser, SAMPLE, async (tab) => {
    await tab.page.setViewport({ width: 390, height: 800 });
    await tab.press("t");
    const fits = await tab.page.$$eval("dialog .name", (all) => all.map((name) => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight + 1));
    assert.deepEqual([...new Set(fits)], [true]);
  }));

test("keys move, search, clear and undo", () =>
  visit(browser, SAMPLE, async (tab) => {
    const all = await places(tab);
    assert.ok(all.length > 2);
    await tab.press("j", "ArrowDown", "k");
    assert.equal(await selected(tab), all[1]);
    await tab.press("x");
    assert.equal(await selected(tab), all[2]);
    assert.ok(!(await places(tab)).includes(all[1]));
    await tab.press("u");
    assert.deepEqual(await places(tab), all);
    await tab.press("U");
    assert.ok(!(await places(tab)).includes(all[1]));
    await tab.click("Restore all");

    await tab.press("/");
    await tab.type(":focus", "line_total");
    assert.deepEqual(new Set(await tab.texts(".suspect .context")), new Set(["line_total", "subtotal"]), "subtotal has the line that calls it");
    await tab.press("Enter", "?");
    assert.match(await tab.text("dialog"), /Next suspect/);
    await tab.checkAccessibility();
  }));

test("one line of a row can be cleared, and restored from the source", () =>
  visit(browser, SAMPLE, async (tab) => {
    await tab.click("amount = int", ".line");
    await tab.click(/^Clear$/);
    assert.deepEqual((await places(tab)).slice(0, 2), ["pricing.py:36", "pricing.py:38–39"]);
    await tab.click("amount = int", ".line.cleared");
    await tab.click(/^Restore$/);
    assert.equal((await places(tab))[0], "pricing.py:36–39");
  }));

test("the path filter takes words, globs and exclusions", () =>
  visit(browser, SAMPLE, async (tab) => {
    const files = async () => [...new Set((await places(tab)).map((place) => place.split(":")[0]))];
    await tab.type("#path", "shop/*.py !pric");
    assert.deepEqual(await files(), ["cart.py"]);
    await tab.type("#path", " !cart");
    assert.deepEqual(await files(), []);
    await tab.click("Reset the view");
    await tab.choose("Method", "crosstab");
    assert.deepEqual(await files(), ["pricing.py", "cart.py"]);
  }));

test("the ranking follows a verdict that is ignored or flipped", () =>
  visit(browser, SAMPLE, async (tab) => {
    const cells = () => tab.texts(".crosstab td b");
    assert.match(await tab.text(".ran pre"), /assert/);
    await tab.click("Ignore ", ".ran button");
    assert.deepEqual(await cells(), ["2", "0", "1", "9"]);
    await tab.click("Flip to failed", ".ran button");
    assert.deepEqual(await cells(), ["3", "0", "0", "9"]);
    await tab.press("u", "u", "t");
    assert.deepEqual(await cells(), ["3", "0", "1", "9"]);
    await tab.checkAccessibility();
    await tab.click("Passed");
    assert.deepEqual(await cells(), ["2", "0", "2", "9"]);
  }));

test("picking a separate fault shows only its evidence", () =>
  visit(browser, FILE_URL, async (tab) => {
    const table = "test,a.c:1,a.c:9,b.c:1,b.c:9,result\na1,1,1,0,0,fail\na2,1,1,0,0,fail\na3,1,0,0,0,pass\nb1,0,0,1,1,fail\nb2,0,0,1,0,pass\n";
    await tab.drop([scratch({ "runs.csv": table })]);
    assert.match(await tab.text(".faults"), /At least 2 separate faults, unless/);
    assert.equal(await selected(tab), "a.c:9");
    await tab.click("b.c:9 · 1 test");
    assert.equal(await selected(tab), "b.c:9");
    assert.deepEqual(await tab.texts(".crosstab td b"), ["1", "0", "0", "2"]);
    assert.deepEqual(await tab.texts(".ran .name"), ["b1"]);
    await tab.checkAccessibility();
    await tab.choose("By", "file");
    assert.equal(await tab.text(".faults [aria-pressed=true]"), "2: b.c · 1 test");
  }));

test("an experiment's edit is a link only while it is ranked", () =>
  visit(browser, `${FILE_URL}#tab=locate&sample=evidence`, async (tab) => {
    const [place] = await tab.texts(".experiments .diff button");
    await tab.press("j");
    await tab.click(place, ".experiments .diff button");
    assert.equal(await tab.text(".why h2"), place);
    await tab.click("Test code");
    await tab.type("#path", "test_");
    assert.equal((await tab.texts(".experiments .diff > span"))[0], `${place} (not ranked)`);
  }));

test("the explanation of the next suspect starts at its top", () =>
  visit(browser, SAMPLE, async (tab) => {
    await tab.page.setViewport({ width: 1280, height: 600 });
    assert.equal(await tab.page.$eval(".why", (why) => ((why.scrollTop = 100), why.scrollTop)), 100);
    await tab.press("j");
    assert.equal(await tab.page.$eval(".why", (why) => why.scrollTop), 0);
  }));

test("the URL holds the view, and Back undoes each step", () =>
  visit(browser, SAMPLE, async (tab) => {
    await tab.choose("Method", "ochiai");
    await tab.click("cart.py", ".suspect");
    await tab.click("Matrix");
    const view = await tab.text("main");
    await tab.page.reload();
    await tab.page.waitForSelector(".matrix");
    await tab.settled();
    assert.equal(await tab.text("main"), view);
    await tab.back();
    assert.match(await tab.text(".line.current"), /\S/);
    await tab.back();
    assert.equal(await selected(tab), "pricing.py:36–39");
    await tab.choose("Method", "op2");
    await tab.back();
    assert.equal(await tab.page.$eval("select[name=Method]", (menu) => menu.value), "ochiai");
  }));

test("a pack and a saved page keep the ranking, and the page keeps the edits", () =>
  visit(browser, SAMPLE, async (tab) => {
    const csv = readFileSync(await tab.export("CSV"), "utf8");
    assert.equal(command("locate", await tab.export("Data (.xtab)"), "--all", "--format", "csv"), csv);
    assert.match(readFileSync(await tab.export("Markdown"), "utf8"), /pricing\.py:36-39/);
    assert.equal(JSON.parse(readFileSync(await tab.export("SARIF"), "utf8")).version, "2.1.0");
    await tab.choose("Method", "ochiai");
    await tab.click("Ignore ", ".ran button");
    await tab.press("x");
    const view = await tab.text(".columns");
    let saved = await tab.export("Page with data");
    for (let copy = 0; copy < 2; copy++) {
      await visit(browser, pathToFileURL(saved).href, async (other) => {
        assert.equal(await other.text(".columns"), view);
        saved = await other.export("Page with data");
      });
    }
  }));

test("markup in names and sources stays text, in the page and in its exports", () =>
  visit(browser, FILE_URL, async (tab) => {
    const [name, file, line] = ["=1+<img src=x onerror=alert(1)>", "<i>a&amp;.c", "</script><b id=mark>x</b>"];
    await tab.drop([scratch({ "runs.csv": `test,${file}:1,${file}:2,result\n${name},1,1,fail\nok,0,1,pass\n`, [file]: `${line}\ny\n` })]);
    const isText = async (tab) => {
      assert.equal(await tab.text(".ran .name"), name);
      assert.equal(await tab.text(".why h2"), `${file}:1`);
      assert.equal(await tab.text(".line.current > code"), line);
      for (const key of ["2", "3", "1"]) {
        await tab.press(key);
        assert.equal(await tab.page.$("img, #mark, .place i"), null);
      }
    };
    await isText(tab);
    assert.doesNotMatch(readFileSync(await tab.export("Markdown"), "utf8").replace(/`[^`]*`|\\</g, ""), /<(i|b|img|\/script)\b/);
    await visit(browser, pathToFileURL(await tab.export("Page with data")).href, isText);
  }));
