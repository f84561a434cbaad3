// Preloaded into the process of each node:test file. Node.js counts a file that exits with 0 halfway as passed,
// so this records whether a file really came to its end.
'use strict';
const { appendFileSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { NODE_TEST_CONTEXT, GATEWRIGHT_TEST_FILE, GATEWRIGHT_ENDED } = process.env;

if (isMainThread && NODE_TEST_CONTEXT && !GATEWRIGHT_TEST_FILE) {
  const file = (process.env.GATEWRIGHT_TEST_FILE = process.argv[1]);
  // Events name the file that declares a test, which may be a helper. This tells the reporter whose turn it is.
  writeSync(1, 'gatewright: a test file starts\n');
  let idle = false;
  process.on('beforeExit', () => (idle = true));
  process.on('exit', () => {
    const script = !process.moduleLoadList.includes('NativeModule internal/test_runner/harness');
    const caller = /process\.exit .*\n(.*)/.exec(new Error().stack)?.[1] ?? '';
    // --test-force-exit ends a file in this way, and so may a plain script of assertions.
    const chosen = caller.includes('node:internal/test_runner/') || (script && caller.includes(file));
    appendFileSync(GATEWRIGHT_ENDED, `${JSON.stringify({ file, script, whole: idle || chosen })}\n`);
  });
}
