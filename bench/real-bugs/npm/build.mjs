#!/usr/bin/env node
// Rebuilds real bugs of published npm packages, ready to run.
//
//     build.mjs OUT [NAME...]
//
// A bug is one function as a release had it, put back into the next release, whose tests then fail. OUT/NAME gets the
// project, and OUT/NAME.faults.txt the lines that the next release changed. Each bug's test command is printed.

import fs from 'node:fs';
import path from 'node:path';

import { bugs, build } from './bugs.mjs';
import { command } from './releases.mjs';

const [out, ...names] = process.argv.slice(2);
const unknown = names.filter((name) => !bugs.some((bug) => bug.name === name));
if (!out || unknown.length > 0) {
  console.error(out ? `bugs.jsonl has no ${unknown.join(', ')}` : 'usage: build.mjs OUT [NAME...]');
  process.exit(2);
}
const quoted = (/** @type {string} */ word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
for (const bug of bugs.filter(({ name }) => names.length === 0 || names.includes(name))) {
  const project = path.join(out, bug.name);
  fs.writeFileSync(`${project}.faults.txt`, `${build(bug, project).join('\t')}\n`);
  console.log(`cd ${quoted(project)} && ${command(bug.package, bug.broken).map(quoted).join(' ')}`);
}
