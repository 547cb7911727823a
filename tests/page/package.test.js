// The npm package, packed and installed in an empty project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { command, fixture, inProject, scratch, tryCommand } from "./lib/files.js";

const project = scratch({ "package.json": "{}" });
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
const tarball = run("npm", "pack", "--silent", inProject("wasm/pkg")).trim();
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
const { Session } = createRequire(`${project}/`)("crosstab-wasm");
const compiler = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const tsc = (...args) => run("node", compiler, "--strict", "--module", "nodenext", ...args);

function sessionOf(folder, names = readdirSync(folder)) {
  const session = new Session();
  for (const name of names) session.append(name, readFileSync(`${folder}/${name}`));
  return session;
}

test("the example ranks a fixture", () => {
  copyFileSync(inProject("wasm/examples/rank.mjs"), `${project}/rank.mjs`);
  assert.match(run("node", "rank.mjs", fixture("tools/python/sqlite-line")), /^1\t\S*pricing\.py:38\t3 failing and 1 passing/m);
});

test("a report is the command's JSON", () => {
  const folder = fixture("tools/python/sqlite-branch");
  const json = command("locate", folder, "--all", "--method", "adaptive", "--format", "json").replaceAll(`${folder}/`, "");
  assert.deepEqual(sessionOf(folder).locate({ method: "adaptive" }), JSON.parse(json));
});

test("why is the command's answer", () => {
  const pack = inProject("examples/invoice.xtab");
  const wanted = JSON.parse(tryCommand("why", pack, "--all", "--format", "json").stdout);
  const answer = sessionOf(inProject("examples"), ["invoice.xtab"]).why();
  for (const field of ["method", "suspects", "causes", "changed", "experiments"]) assert.deepEqual(answer[field], wanted[field], field);
});

test("why gives the values of the failing call", () => {
  const { call } = sessionOf(inProject("examples"), ["fees.xtab"]).why().causes[0].functions[0];
  assert.deepEqual([call.arguments[0], call.end, call.contrast.line], [{ name: "code", value: "'FREE10'" }, { returned: "5" }, 21]);
});

const runs = (row) => `test,m.c:1,m.c:2,result\nloud,1,${row}\nquiet,1,0,pass\n`;
const PAIRS = { "before.csv": runs("0,pass"), "after-1.csv": runs("1,fail"), "after-2.csv": runs("0,fail") };

test("compare takes many pairs when asked, and never merges them", () => {
  const folder = scratch(PAIRS);
  const wanted = JSON.parse(command("compare", ...Object.keys(PAIRS).map((name) => `${folder}/${name}`), "--format", "json"));
  const study = sessionOf(folder).compare({ pairs: true });
  assert.deepEqual([study.kinds, study.comparisons.map((one) => one.tests)], [wanted.kinds, wanted.comparisons.map((one) => one.tests)]);
  assert.deepEqual(study.comparisons.map((one) => one.after), ["after-1", "after-2"]);
  assert.throws(() => sessionOf(folder).compare(), { code: "several-pairs" });
});

test("the types compile, refuse a wrong option, and fit real reports field for field", () => {
  const cases = new Session();
  for (const name of ["a", "b"]) {
    cases.append(`study/${name}/runs.csv`, Buffer.from("test,m.c:1,m.c:5,result\nx,1,1,fail\ny,1,0,pass\n"));
    cases.append(`study/${name}/faults.txt`, Buffer.from("m.c:5\n"));
  }
  const [evaluation, comparison] = [cases.evaluate(), sessionOf(inProject("examples/compare"), ["before.xtab", "after.xtab"]).compare()];
  assert.deepEqual([evaluation.cases[1].methods[0].effort.worst, comparison.tests[0].status], [1, "behaves-differently"]);
  const reports = [
    ["Report", sessionOf(fixture("tools/python/sqlite-py314")).locate({ explain: ["shop/pricing.py:38"] })],
    ["Report", sessionOf(inProject("examples/three-faults")).locate({ method: "adaptive", partition: true, explain: ["isbn.py:5"] })],
    ["Report", sessionOf(fixture("xtab"), ["evidence-v1.xtab"]).locate({ method: "evidence" })],
    ["Answer", sessionOf(inProject("examples"), ["invoice.xtab"]).why()],
    ["Answer", sessionOf(inProject("examples"), ["fees.xtab"]).why()],
    ["Evaluation", evaluation],
    ["Evaluation", cases.evaluate({ test_samples: [50], repeats: 2, case_samples: [1] })],
    ["Comparison", comparison],
    ["Comparisons", sessionOf(scratch(PAIRS)).compare({ pairs: true })],
  ];
  writeFileSync(`${project}/use.ts`, [
    'import { Session, type Answer, type Comparison, type Comparisons, type Evaluation, type Report } from "crosstab-wasm";',
    "// Without the index that some types have, a field that they do not list is an error.",
    "type Closed<T> = T extends object ? (string extends keyof T ? (unknown extends T[keyof T] ? { [K in keyof T as string extends K ? never : K]: Closed<T[K]> } : T) : { [K in keyof T]: Closed<T[K]> }) : T;",
    "const many: number = new Session().compare({ pairs: true }).comparisons[0].places[0].rank + new Session().compare().judged_by_output;",
    'const rank: number = new Session({ fail_value: "1" }).locate({ by: "function", top: 1 }).suspects[0].rank;',
    "// @ts-expect-error",
    'new Session().locate({ by: "sentence" });',
    ...reports.map(([type, report], index) => `const report${index}: Closed<${type}> = ${JSON.stringify(report, null, 1)};`),
  ].join("\n"));
  tsc("--noEmit", "--lib", "esnext", "use.ts");
});

test("a session takes every option that the types list", () => {
  copyFileSync(inProject("tests/page/options.ts"), `${project}/options.ts`);
  tsc("--lib", "esnext,dom", "options.ts");
  assert.equal(run("node", "options.js"), "a.c:2 v1 3\n");
});

test("the guide's example fits the types, and ranks a fixture", () => {
  const blocks = [...readFileSync(inProject("docs/guides/javascript.md"), "utf8").matchAll(/^```js\n(.*?)^```$/gms)];
  assert.equal(blocks.length, 1, "every example in the guide must be run here");
  writeFileSync(`${project}/guide.mjs`, blocks[0][1]);
  writeFileSync(`${project}/node.d.ts`, 'declare module "node:fs" { function readFileSync(path: string): Uint8Array; }');
  tsc("--noEmit", "--allowJs", "--checkJs", "--lib", "esnext,dom", "guide.mjs", "node.d.ts");
  for (const name of [".coverage", "junit.xml"]) copyFileSync(fixture("tools/python/sqlite-line", name), `${project}/${name}`);
  assert.match(run("node", "guide.mjs"), /^1 \S*pricing\.py:\d+$/m);
});
