// Getting files in: every fixture as the command reads it, any order, and files that are no good.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { fixture, lcov, scratch, tryCommand } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const python = (name) => fixture("tools/python", name);
const top = async (tab) => (await tab.texts(".suspect .place"))[0];

test("each fixture folder gives the command's ranking, or its refusal", (t) =>
  visit(browser, FILE_URL, async (tab) => {
    const expectations = ["tools", "awkward"].flatMap((set) => readdirSync(fixture(set), { recursive: true }).map((name) => fixture(set, name)));
    const folders = new Set(expectations.map((name) => name.match(/(.*)\.(expected\.csv|says\.txt)$/)?.[1]).filter(Boolean));
    assert.ok(folders.size > 40);
    for (const folder of folders) {
      await t.test(folder.slice(fixture().length + 1), async () => {
        const { status, stdout, stderr } = tryCommand("locate", folder, "--all", "--format", "csv");
        await tab.click("Crosstab", ".brand");
        await tab.drop([folder]);
        if (status === 0) {
          await tab.choose("Method", "crosstab");
          assert.equal(readFileSync(await tab.export("CSV"), "utf8"), stdout);
        } else if (await tab.page.$(".tests-prompt:not(.lack):not(.alerts:has(.error) ~ *)")) {
          assert.match(stderr, status === 3 ? /no test failed/i : /verdict|result/i);
          assert.equal(await tab.text("h1"), status === 3 ? "No test failed" : "Which tests failed?");
        } else if (/whole suite|no coverage in/.test(stderr)) {
          assert.match(await tab.text(".lack"), /^Drop the rest.*(only coverage here|none of the files so far is coverage)/);
        } else {
          const cause = await tab.page.$eval(".alert .cause", (cause) => cause.textContent.replace(cause.querySelector("b")?.textContent ?? "", ""));
          assert.ok(cause.trim() && stderr.includes(cause), `${cause} is not in ${stderr}`);
        }
      });
    }
  }));

test("results, coverage and sources may come in any order", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line/junit.xml")]);
    assert.match(await tab.text(".lack"), /Drop the rest.*junit\.xmlJUnit XML, waiting/);
    assert.equal(await tab.page.$(".alert.error"), null);
    await tab.checkAccessibility();
    await tab.drop([python("sqlite-line/.coverage")]);
    await tab.choose("Method", "crosstab");
    assert.match(await tab.text("main"), /No source for this file/);
    assert.deepEqual((await tab.texts(".line.current .gutter span")).slice(0, 3), ["36", "3", "1"]);
    await tab.drop([python("src")]);
    assert.match(await tab.text(".line.current"), /if code\.startswith\("OFF"\):/);

    await tab.click("", "#files");
    const read = await tab.text("dialog .inputs");
    for (const row of [/\.coveragecoverage\.py/, /junit\.xmlJUnit/, /pricing\.pysource/, /pytest\.inipassed over/]) assert.match(read, row);
    await tab.checkAccessibility();
    await tab.click(/^Leave out src\/$/);
    assert.match(await tab.text("main"), /No source for this file/);
  }));

test("coverage alone asks which tests failed, and takes a paste or ticks", () =>
  visit(browser, FILE_URL, async (tab) => {
    const coverage = scratch({ "a.info": lcov("adds", "m.c", [1, 2], 9), "b.info": lcov("divides", "m.c", [1, 7], 9) });
    await tab.drop([coverage]);
    assert.equal(await tab.text("h1"), "Which tests failed?");
    await tab.checkAccessibility();
    await tab.click("adds");
    await tab.click("Rank with these failures");
    assert.equal(await top(tab), "m.c:2");
    await tab.press("u");
    await tab.paste("TAP version 13\n1..2\nok 1 - adds\nnot ok 2 - divides\n");
    assert.equal(await top(tab), "m.c:7");
  }));

test("files with one name, from different folders or drops, are all read", () =>
  visit(browser, FILE_URL, async (tab) => {
    const tap = "1..3\nok 1 - a\nok 2 - b\nnot ok 3 - c\n";
    const folder = scratch({ "x/lcov.info": lcov("a", "m.c", [1], 9), "y/lcov.info": lcov("b", "m.c", [1, 2], 9), "z/lcov.info": lcov("c", "m.c", [1, 2, 8], 10), "r.tap": tap });
    await tab.drop([`${folder}/x/lcov.info`, `${folder}/y/lcov.info`, `${folder}/r.tap`]);
    await tab.drop([`${folder}/z/lcov.info`]);
    assert.match(await tab.text(".verdicts"), /^1 failed2 passed$/);
    assert.equal(await top(tab), "m.c:8");
  }));

test("a bad file gets its error and leaves the result in place", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line")]);
    const before = await tab.text(".columns");
    const bad = scratch({ "cut.info.gz": gzipSync(lcov("t", "m.c", [1], 500)).subarray(0, 200), "notes.txt": "Buy milk.\n" });
    for (const [name, said] of [["cut.info.gz", /cut\.info\.gz: its compressed data is cut short/], ["notes.txt", /None of it is coverage/]]) {
      await tab.drop([`${bad}/${name}`]);
      assert.match(await tab.text(".alerts"), said);
      assert.equal(await tab.text(".columns"), before);
    }
    await tab.checkAccessibility();
    await tab.drop([python("src")]);
    assert.match(await tab.text(".source"), /startswith/, "the bad files must not block the next");
  }));

test("the right of the window starts afresh, and Undo takes that back", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line")]);
    await tab.drop([fixture("tools/go/coverprofile")], 0.75);
    assert.doesNotMatch(await tab.text(".ranking"), /\.py/);
    assert.match(await top(tab), /\.go:/);
    await tab.click("Undo", ".alert button");
    assert.match(await top(tab), /\.py:/);
  }));

test("a table of ones and zeros asks which means failure", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([scratch({ "t.csv": "test,m.c:1,m.c:9,result\na,1,0,0\nb,0,1,1\n" })]);
    await tab.click("0 means failed");
    assert.equal(await top(tab), "m.c:1");
  }));

test("a warning is counted in the header and shown with its cure", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-py314")]);
    await tab.click("warning");
    assert.match(await tab.text("dialog .cure"), /COVERAGE_CORE=ctrace/);
  }));

test("a line past the end of its source keeps its counts", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([scratch({ "t.csv": "test,m.c:1,m.c:40,result\na,1,0,pass\nb,1,1,fail\n", "m.c": "int a;\nint b;\n" })]);
    assert.deepEqual(await tab.texts(".source .line"), ["111int a;", "2int b;", "4010past the end of the file"]);
  }));

test("a dropped diff marks the suspects that it touched, and can show only those", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line")]);
    await tab.choose("Method", "crosstab");
    const diff = "--- a/shop/pricing.py\n+++ b/shop/pricing.py\n@@ -38 +38 @@\n-        total -= amount\n+        total -= amount * 10\n";
    await tab.drop([`${scratch({ "change.diff": diff })}/change.diff`]);
    assert.deepEqual(await tab.texts(".suspect .title:has(.tag)").then((rows) => rows.filter((row) => row.includes("changed"))), ["pricing.py:36–39changed"]);
    await tab.click("Only changed");
    assert.deepEqual(await tab.texts(".suspect .place"), ["pricing.py:38"]);
  }));
