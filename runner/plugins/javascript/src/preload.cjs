// Node.js loads this into every process of the user's command, through NODE_OPTIONS. It refuses a runner or a Node.js that
// is too old before any test runs, so it keeps to the syntax and the modules that old versions have.
'use strict';

const fs = require('fs');
const path = require('path');

const RUNNER = /^(.*\/(vitest|jest|mocha)(?:-cli)?)\/(?:vitest\.mjs|bin\/(?:jest\.js|_?mocha(?:\.js)?))$/;

/** @param {string} file */
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/**
 * Ends this process, and has Crosstab say why, if `version` is older than the plug-in can follow.
 * @param {string} name A key of `oldest.json`, which `versions.rs` writes.
 * @param {string} version
 * @param {boolean} isRunner Any other program is only left unmeasured.
 */
function isRecent(name, version, isRunner) {
  const oldest = readJson(path.join(__dirname, 'oldest.json'))[name];
  if (!(parseInt(version) < oldest.major)) return true;
  if (!isRunner) return false;
  const message = `${oldest.title} ${version} is too old for crosstab. ${oldest.cure}`;
  fs.appendFileSync(
    readJson(String(process.env.CROSSTAB_PLAN)).journal,
    `${JSON.stringify({ event: 'error', message })}\n`,
  );
  return process.exit(1);
}

// A program that a test left running may outlive the plan.
if (fs.existsSync(process.env.CROSSTAB_PLAN || '')) {
  const script = process.argv[1] || '';
  const main = fs.existsSync(script) ? fs.realpathSync(script) : script;
  const isWithinTest = Boolean(process.env.CROSSTAB_NODE_PARENT);
  const runner = isWithinTest ? null : RUNNER.exec(main.replace(/\\/g, '/'));
  const isNodeTest = !isWithinTest && process.execArgv.includes('--test');
  if (runner && fs.existsSync(`${runner[1]}/package.json`))
    isRecent(runner[2], readJson(`${runner[1]}/package.json`).version, true);
  if (isRecent('node', process.versions.node, isNodeTest || Boolean(runner))) require('./attach.cjs').attach(main);
}
