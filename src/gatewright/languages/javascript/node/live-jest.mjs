// Jest gives each test file its own globals and modules, so one process can run it again and again.
import { readFileSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const MOST_BYTES = 2 ** 29; // Jest never frees all that a test file loaded
const handles = () => process.getActiveResourcesInfo().filter((kind) => /TCP|UDP|Process|PipeServer/.test(kind)).length;
const history = new Map(); // by file

// Jest ends its process when it bails, so it gets the files a few at a time: those that failed most, then the quick.
function inSteps(files) {
  const of = (file) => history.get(file) ?? { failures: 0, ms: 0 };
  const waiting = [...files].sort((one, other) => of(other).failures - of(one).failures || of(one).ms - of(other).ms);
  const steps = [];
  while (waiting.length) steps.push(waiting.splice(0, 2 ** steps.length));
  return steps;
}

export async function run({ command, report, stopAtFailure }, fromProject) {
  const alone = /^(--forceExit|--maxWorkers.*|-w.*|--reporters=default)$/;
  const words = command.slice(1).filter((word, at) => !alone.test(word) && !/^(--maxWorkers|-w)$/.test(command[at]));
  const files = words.splice(words.indexOf('--runTestsByPath') + 1);
  const before = handles();
  const whole = { success: true, testResults: [] };
  for (const step of stopAtFailure ? inSteps(files) : [files]) {
    await fromProject('jest').run([...words, ...step, '--runInBand']);
    process.removeAllListeners('exit');
    const { success, testResults, numFailedTests } = JSON.parse(readFileSync(report, 'utf8'));
    for (const { name, status, startTime, endTime } of testResults) {
      const failures = (history.get(name)?.failures ?? 0) + (status === 'failed');
      history.set(name, { failures, ms: endTime - startTime });
    }
    whole.testResults.push(...testResults);
    whole.success &&= success;
    if (numFailedTests) break; // a file that does not load says less than a test that fails
  }
  writeFileSync(report, JSON.stringify(whole));
  await setImmediate();
  const isSpent = handles() > before || process.memoryUsage().heapUsed > MOST_BYTES;
  return { code: whole.success ? 0 : 1, isSpent };
}
