// A reporter for Mocha that writes one JSON file, so that nothing a test prints can pass for a result.
'use strict';
const { writeFileSync } = require('node:fs');
const OwnArguments = require('./own-arguments.cjs');

// Mocha has had `titlePath` only since version 4.
const titles = (each) => (each.parent ? [...titles(each.parent), each.title] : each.root ? [] : [each.title]);

module.exports = function (runner) {
  new OwnArguments();
  if (!process.env.GATEWRIGHT_BAIL) runner.on('suite', (suite) => suite.bail?.(false));
  const tests = [];
  const note = (result) => (test, error) =>
    tests.push({
      titles: test.titlePath?.() ?? titles(test),
      file: test.file ?? test.parent?.file ?? '',
      result,
      message: error ? [...new Set([String(error.message), String(error.stack ?? '')])].join('\n') : '',
      milliseconds: test.duration ?? 0,
      flaky: result === 'passed' && test.currentRetry?.() > 0,
    });
  runner.on('pass', note('passed')).on('fail', note('failed')).on('pending', note('skipped'));
  runner.once('end', () => writeFileSync(process.env.GATEWRIGHT_REPORT, JSON.stringify(tests)));
};
