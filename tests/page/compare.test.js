// Compare: two versions dropped one at a time or together.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FILE_URL, launch, visit } from "./lib/browser.js";
import { command, inProject, scratch } from "./lib/files.js";

const browser = await launch();
after(() => browser.close());
const START = `${FILE_URL}#tab=compare`;

test("two traced runs give the command's differences, and where each test parts", () =>
  visit(browser, START, async (tab) => {
    const [earlier, later] = ["before", "after"].map((side) => inProject(`examples/compare/${side}.xtab`));
    await tab.dropOn(".drop-zone:last-child", [later]);
    assert.match(await tab.text(".drop-pair"), /After after\.xtab/);
    await tab.dropOn(".drop-zone:first-child", [earlier]);
    assert.equal(await tab.text(".headline"), "Of 10 tests, 2 still pass but behave differently, 2 newly fail.");
    const csv = command("compare", earlier, later, "--format", "csv").replaceAll(`${earlier},${later}`, "before,after");
    assert.equal(readFileSync(await tab.export("CSV"), "utf8"), csv);
    assert.equal(readFileSync(await tab.export("Tests to run"), "utf8"), command("compare", earlier, later, "--select"));

    await tab.press("j");
    assert.match(await tab.text(".selected-test h2"), /test_quote_is_printed$/);
    assert.match(await tab.text(".kinds .differs"), /output/);
    assert.match(await tab.text(".divergence"), /shipping\.py:14/);
    assert.match(await tab.text(".line-pair.current"), /while grams > 2000.*while grams >= 2000/);
    await tab.click("count += 1", ".places .row");
    assert.match(await tab.text(".line-pair.current"), /count \+= 1/);

    const view = await tab.text(".columns");
    const saved = pathToFileURL(await tab.export("Page with data")).href;
    await visit(browser, saved, async (other) => assert.equal(await other.text(".columns"), view));
    await tab.click("Measures");
    assert.match(await tab.text(".report"), /BHSbranches taken1 of 100\.0%66\.7%/);
  }));

test("plain coverage in one folder is aligned by its sources, and lacks the traced kinds", () =>
  visit(browser, START, async (tab) => {
    const folder = scratch({
      "before/runs.csv": "test,m.c:1,m.c:2,result\nquiet,1,0,pass\nloud,1,1,pass\ngone,1,0,pass\n",
      "after/runs.csv": "test,m.c:2,m.c:3,result\nquiet,1,0,pass\nloud,1,1,pass\n",
      "before-source/m.c": "a();\nb();\n",
      "after-source/m.c": "// <b>new</b>\na();\nb();\n",
      "before-output/loud.txt": "1\n",
      "after-output/loud.txt": "2\n",
    });
    await tab.drop([folder], 0.5);
    const listed = await tab.texts(".differences [role=listitem]");
    assert.deepEqual(listed, ["Still pass, but behave differently1", "loud", "No difference1", "quiet", "Ran only before1", "gone"]);
    assert.match(await tab.text(".kinds .differs"), /^≠ output differs$/);
    assert.match(await tab.text(".kinds .unavailable"), /def-use/);
  }));

const runs = (loud, quiet) => `test,m.c:1,m.c:2,result\nloud,1,${loud}\nquiet,1,${quiet}\n`;

test("a second run on a side replaces the first, and a long line shows its edit", () =>
  visit(browser, START, async (tab) => {
    const line = (sign) => `${" ".repeat(12)}if (${"a_long_condition && ".repeat(6)}grams ${sign} 2000) go();\nb();\n`;
    const version = (name, loud, sign, printed) => `${scratch({ [`${name}/cov/runs.csv`]: runs(loud, "0,pass"), [`${name}/src/m.c`]: line(sign), [`${name}/stdout/quiet.txt`]: printed })}/${name}`;
    await tab.page.setViewport({ width: 1280, height: 800 });
    await tab.dropOn(".drop-zone:first-child", [version("old", "0,pass", ">", "1")]);
    await tab.dropOn(".drop-zone:last-child", [version("new", "1,fail", ">=", "1")]);
    assert.equal(await tab.text(".headline"), "Of 2 tests, 1 newly fails.");
    await tab.drop([version("fix", "0,pass", "<", "2")], 0.8);
    assert.equal(await tab.text(".headline"), "Of 2 tests, 1 still passes but behaves differently.");
    assert.deepEqual(await tab.texts(".named-sides b"), ["old/", "fix/"]);
    assert.deepEqual(await tab.texts(".sides mark"), [">", "<"]);
    const isInSight = (mark) => mark.getBoundingClientRect().right < mark.closest(".edited").getBoundingClientRect().right;
    assert.ok((await tab.page.$eval(".removed mark", isInSight)) && (await tab.page.$eval(".added mark", isInSight)));
  }));

test("two versions dropped together on After are two pairs, and their JSON opens on the first page", () =>
  visit(browser, START, async (tab) => {
    const folder = scratch({ "old/r.csv": runs("0,pass", "0,pass"), "after-1/r.csv": runs("1,fail", "0,pass"), "after-2/r.csv": runs("0,pass", "0,pass") });
    await tab.dropOn(".drop-zone:first-child", [`${folder}/old`]);
    await tab.dropOn(".drop-zone:last-child", [`${folder}/after-1`, `${folder}/after-2`]);
    const pairs = ["after-11 newly failing · 0 passing differently", "after-20 newly failing · 0 passing differently"];
    assert.deepEqual(await tab.texts(".pairs .row"), pairs);
    const json = await tab.export("JSON");
    await visit(browser, FILE_URL, async (other) => {
      await other.drop([json]);
      assert.deepEqual(await other.texts(".pairs .row"), pairs);
    });
  }));

test("two versions dropped on the first page are compared, together or in turn", async () => {
  const sides = ["before", "after"].map((side) => inProject(`examples/compare/${side}.xtab`));
  await visit(browser, FILE_URL, async (tab) => {
    await tab.drop(sides);
    assert.match(await tab.text(".headline"), /^Of 10 tests, 2 still pass/);
  });
  const folder = scratch({ "before.csv": runs("1,fail", "0,pass"), "after.csv": runs("0,pass", "0,pass") });
  await visit(browser, FILE_URL, async (tab) => {
    await tab.drop([`${folder}/before.csv`]);
    assert.match(await tab.text(".suspect"), /m\.c:2/);
    await tab.drop([`${folder}/after.csv`]);
    assert.equal(await tab.text(".headline"), "Of 2 tests, 1 no longer fails.");
  });
});

test("many pairs give the command's box plots and measures, and lead to each pair", () =>
  visit(browser, START, async (tab) => {
    const files = {
      "before.csv": runs("0,pass", "0,pass"),
      "1/after.csv": runs("1,fail", "0,pass"),
      "2/after.csv": runs("1,fail", "1,pass"),
      "3/after.csv": runs("0,fail", "0,pass"),
      "4/after.csv": runs("1,fail", "0,pass"),
      "5/after.csv": runs("0,pass", "1,fail"),
    };
    const folder = scratch(files);
    await tab.drop([folder], 0.5);
    assert.equal(await tab.text(".headline"), "5 pairs of versions");
    assert.deepEqual(await tab.page.$$eval(".plot", (all) => all.map((plot) => plot.dataset.chart)), ["unsafety", "imprecision"]);
    const wanted = JSON.parse(command("compare", ...Object.keys(files).map((name) => `${folder}/${name}`), "--format", "json"));
    const study = JSON.parse(readFileSync(await tab.export("JSON"), "utf8"));
    assert.deepEqual(wanted.pairs, [], "a table has one kind of spectrum, so no two kinds to set side by side");
    assert.deepEqual([study.kinds, study.pairs], [wanted.kinds, wanted.pairs]);
    assert.deepEqual([study.kinds[0].imprecision.max, study.kinds[0].unsafety.max], [50, 100]);
    await tab.checkAccessibility();

    const view = await tab.text(".columns");
    const saved = pathToFileURL(await tab.export("Page with data")).href;
    await visit(browser, saved, async (other) => assert.equal(await other.text(".columns"), view));

    await tab.click("2/after", ".pairs .row");
    assert.equal(await tab.text(".headline"), "Of 2 tests, 1 still passes but behaves differently, 1 newly fails.");
    await tab.back();
    await tab.page.click('[data-chart=unsafety] [data-case$="3/after"]');
    await tab.settled();
    assert.equal(await tab.text(".headline"), "Of 2 tests, 1 newly fails.");
    await tab.click("All pairs");
    assert.equal(await tab.text(".columns"), view);
  }));
