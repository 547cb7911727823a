// The second drop, and what must not be lost: files, edits and the view.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { FILE_URL, launch, serve, visit } from "./lib/browser.js";
import { command, fixture, inProject, lcov, scratch } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const python = (name) => fixture("tools/python", name);
const places = (tab) => tab.texts(".suspect .place");
const counts = async (tab) => (await tab.texts(".verdicts > span")).join(", ");
const RUST = fixture("tools/rust/lcov-per-test");
const rust = (pattern) => readdirSync(RUST).filter((name) => pattern.test(name)).map((name) => `${RUST}/${name}`);

test("results outlast the drops that give no ranking yet", () =>
  visit(browser, FILE_URL, async (tab) => {
    for (const pattern of [/junit/, /__tests__/, /__fines__/]) await tab.drop(rust(pattern));
    assert.equal(await counts(tab), "3 failed, 9 passed");
  }));

test("seeded orders of drops, removals and edits give the command's ranking", async () => {
  let seed = 17;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let round = 0; round < 3; round++) {
    await visit(browser, FILE_URL, async (tab) => {
      const all = rust(/./);
      for (const left = [...all]; left.length > 0; ) {
        const group = Array.from({ length: Math.min(left.length, 2 + below(5)) }, () => left.splice(below(left.length), 1)[0]);
        await tab.drop(group);
      }
      await tab.choose("Method", "crosstab");
      const ignored = (await tab.texts(".ran .name"))[0];
      await tab.click("Ignore ", ".ran button");
      const out = rust(/late|lost/)[below(4)];
      await tab.click("", "#files");
      await tab.click(`Leave out ${out.split("/").at(-1)}`);
      await tab.press("Escape");
      const wanted = command("locate", ...all.filter((file) => file !== out), "--ignore", ignored, "--all", "--format", "json");
      assert.deepEqual(JSON.parse(readFileSync(await tab.export("JSON"), "utf8")).suspects, JSON.parse(wanted).suspects);
    });
  }
});

test("a cut file is named in sight, costs its shard nothing, and can be left out and put back", () =>
  visit(browser, FILE_URL, async (tab) => {
    const shard = (pass, fail, more) => scratch({ "a.info": lcov(pass, "m.c", [1], 9), "b.info": lcov(fail, "m.c", [1, 2], 9), "r.tap": `1..2\nok 1 - ${pass}\nnot ok 2 - ${fail}\n`, ...more });
    await tab.page.setViewport({ width: 960, height: 500 });
    await tab.drop([shard("a", "b", { "cut.info": "TN:cut\nSF:m.c\nDA:1,1\nDA:" })]);
    await tab.drop([shard("c", "d")]);
    assert.equal(await counts(tab), "2 failed, 2 passed");
    await tab.page.evaluate(() => scrollTo(0, 9999));
    assert.ok((await tab.page.evaluate(() => scrollY)) > 100 && (await (await tab.page.$(".alert.error")).isIntersectingViewport({ threshold: 1 })));
    await tab.click("Leave it out");
    assert.equal(await tab.page.$(".alert.error"), null);
    await tab.click("", "#files");
    await tab.click(/^Put back .*cut\.info/);
    assert.match(await tab.text("dialog .inputs"), /cut\.infonot counted/);
  }));

test("a log asks for its ELF, and counts once when its folder follows", () =>
  visit(browser, FILE_URL, async (tab) => {
    const folder = inProject("examples/firmware-c");
    await tab.drop([`${folder}/sample/serial.log`]);
    const once = await counts(tab);
    assert.match(await tab.text("main .alert"), /Drop the firmware's ELF/);
    await tab.drop([`${folder}/sample/firmware.elf`]);
    await tab.drop([folder]);
    assert.equal(await counts(tab), once);
    assert.match(await tab.text(".source"), /PLANTED BUG/);
  }));

test("edits outlast new sources, a removal, Close and a reload", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line")]);
    await tab.choose("Method", "crosstab");
    await tab.click("Ignore ", ".ran button");
    await tab.press("x");
    const work = async () => [await counts(tab), (await places(tab))[0], (await tab.text(".side .column-foot")).match(/\d+ cleared/)[0]];
    const before = await work();
    assert.deepEqual([before[0], before[2]], ["2 failed, 10 passed", "4 cleared"]);
    await tab.drop([python("src/shop")]);
    assert.deepEqual(await work(), before);
    await tab.reload();
    assert.deepEqual(await work(), before);
    assert.match(await tab.text(".source"), /def apply_coupon/);
    await tab.click("", "#files");
    await tab.click(/^Leave out shop\/$/);
    await tab.press("Escape");
    assert.match(await tab.text("main"), /No source for this file/);
    assert.deepEqual(await work(), before);
    await tab.press("u");
    assert.match(await tab.text(".source"), /def apply_coupon/);
    await tab.click("", "#files");
    await tab.click("Close these files");
    await tab.click("Undo");
    await tab.choose("Method", "crosstab");
    assert.deepEqual(await work(), before);
  }));

test("a reload asks first where the files are too large to keep", () =>
  visit(browser, FILE_URL, async (tab) => {
    const folder = scratch({ "t.csv": "test,m.c:1,result\na,1,fail\nb,0,pass\n", "core.bin": "" });
    truncateSync(`${folder}/core.bin`, 20 << 20);
    await tab.drop([folder]);
    await tab.press("x");
    const asked = [];
    tab.page.on("dialog", (dialog) => (asked.push(dialog.type()), dialog.accept()));
    await tab.reload();
    assert.deepEqual(asked, ["beforeunload"]);
    assert.match(await tab.text(".alert"), /could not be kept/);
    await tab.drop([folder]);
    assert.match(await tab.text(".side .column-foot"), /1 cleared/);
  }));

test("edit, rerun and drop again: the new run replaces the old", () =>
  visit(browser, FILE_URL, async (tab) => {
    const folder = scratch({ "a.info": lcov("a", "m.c", [1], 9), "old.info": lcov("old", "m.c", [1, 2], 9), "r.tap": "1..2\nok 1 - a\nnot ok 2 - old\n" });
    const rerun = (failing, line) => {
      writeFileSync(`${folder}/b.info`, lcov(failing, "m.c", [1, line], 9));
      writeFileSync(`${folder}/r.tap`, `1..2\nok 1 - a\nnot ok 2 - ${failing}\n`);
    };
    await tab.drop([folder]);
    rmSync(`${folder}/old.info`);
    rerun("b", 7);
    await tab.drop([scratch({ "m.c": "f();\n".repeat(9) })]);
    assert.equal(await tab.text(".line.current .number"), "2", "a file that has changed is still read as it was dropped");
    await tab.drop([folder]);
    assert.match(await tab.text(".alerts"), /Replaced 2 files that had changed on disk/);
    assert.deepEqual([await counts(tab), (await places(tab))[0]], ["1 failed, 1 passed", "m.c:7"]);
    await tab.reload();
    rerun("c", 5);
    await tab.drop([folder]);
    await tab.click("Replace the earlier ones");
    assert.deepEqual([await counts(tab), (await places(tab))[0]], ["1 failed, 1 passed", "m.c:5"]);
  }));

test("after a reload, a shard with the paths of an earlier one counts beside it, and the page asks", () =>
  visit(browser, FILE_URL, async (tab) => {
    const shard = (pass, fail) => `${scratch({ "cov/runs.csv": `test,m.c:1,result\n${pass},0,pass\n${fail},1,fail\n` })}/cov`;
    await tab.drop([shard("a", "b")]);
    await tab.reload();
    await tab.drop([shard("c", "d")]);
    assert.equal(await counts(tab), "2 failed, 2 passed");
    assert.match(await tab.text(".alerts"), /both count\. Is this a later run\?/);
  }));

test("an unreadable shard has a bar until a good copy comes", () =>
  visit(browser, FILE_URL, async (tab) => {
    const runs = (name) => `test,m.c:1,result\n${name}1,0,pass\n${name}2,1,fail\n`;
    await tab.drop([scratch({ "one.csv": runs("a"), "two.csv.gz": "<!DOCTYPE html>" })]);
    assert.match(await tab.text(".alert.error"), /two\.csv\.gz: it is a web page/);
    await tab.drop([`${scratch({ "two.csv.gz": gzipSync(runs("b")) })}/two.csv.gz`]);
    assert.deepEqual([await counts(tab), await tab.texts(".alert.error")], ["2 failed, 2 passed", []]);
  }));

/** All that the page has stored beyond its tab, as text. */
async function storedText() {
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const records = await done((await done(indexedDB.open("crosstab"))).transaction("files").objectStore("files").getAll());
  return Promise.all(records.map((record) => new Blob([JSON.stringify(localStorage), ...Object.values(record)]).text()));
}

test("what is stored cannot be read without the tab, and Close deletes it", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([python("sqlite-line"), python("src/shop")]);
    await tab.reload();
    assert.match(await tab.text(".source"), /def apply_coupon/);
    const records = await tab.page.evaluate(storedText);
    assert.ok(records.length === 1 && records[0].length > 10_000, `${records.length} records`);
    assert.doesNotMatch(records[0], /apply_coupon|pricing/);
    await tab.click("", "#files");
    await tab.click("Close these files");
    assert.deepEqual(await tab.page.evaluate(storedText), []);
  }));

test("a copy of the tab leaves the first tab's files alone", async () =>
  visit(browser, (await serve()).url, async (tab) => {
    await tab.drop([python("sqlite-line")]);
    // A window that a page opens gets a copy of its session's storage, as a duplicated tab does.
    const opened = new Promise((resolve) => tab.page.once("popup", resolve));
    await tab.page.evaluate(() => void open(location.href));
    const copy = new tab.constructor(await opened, tab.context, tab.trouble);
    await copy.page.waitForSelector(".verdicts");
    await copy.settled();
    assert.equal(await counts(copy), "3 failed, 10 passed");
    await copy.click("", "#files");
    await copy.click("Close these files");
    await tab.page.bringToFront();
    await tab.reload();
    assert.equal(await counts(tab), "3 failed, 10 passed");
  }));

test("Restore all keeps to its level, and after a reload the keyboard restores one suspect", () =>
  visit(browser, FILE_URL, async (tab) => {
    await tab.drop([scratch({ "runs.csv": "test,a.c:1,b.c:1,c.c:1,result\nx,1,1,1,fail\ny,0,0,1,pass\n" })]);
    await tab.press("x", "x");
    await tab.choose("By", "file");
    await tab.press("x");
    await tab.click("Restore all");
    assert.deepEqual(await places(tab), ["a.c", "b.c", "c.c"]);
    await tab.choose("By", "line");
    await tab.reload();
    assert.deepEqual(await places(tab), ["c.c:1"]);
    await tab.press("c", "Tab", "Tab", "Tab");
    await tab.checkAccessibility();
    await tab.press("Enter", "Escape");
    assert.deepEqual(await places(tab), ["b.c:1", "c.c:1"]);
    assert.match(readFileSync(await tab.export("Markdown"), "utf8"), /cleared by hand.*a\.c:1/);
  }));

test("a saved page keeps ticked failures and the diff, and its reader's edits outlast a reload", () =>
  visit(browser, FILE_URL, async (tab) => {
    const diff = "--- a/m.c\n+++ b/m.c\n@@ -7 +7 @@\n-a\n+b\n";
    await tab.drop([scratch({ "a.info": lcov("a", "m.c", [1, 2, 7], 9), "b.info": lcov("b", "m.c", [1], 9), "change.diff": diff })]);
    await tab.click(/^a$/, "label");
    await tab.click("Rank with these failures");
    const view = await tab.text(".columns");
    assert.match(view, /m\.c:7changed/);
    assert.match(command("locate", await tab.export("Data (.xtab)")), /1 test failed, 1 passed/);
    await visit(browser, pathToFileURL(await tab.export("Page with data")).href, async (other) => {
      assert.equal(await other.text(".columns"), view);
      await other.press("x");
      await other.reload();
      assert.match(await other.text(".side .column-foot"), /1 cleared/);
    });
  }));
