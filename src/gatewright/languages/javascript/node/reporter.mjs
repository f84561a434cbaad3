// A reporter for node:test: one JSON document, written only if the run comes to its end, or to a decisive failure.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { inspect } from 'node:util';

const MOST_PRINTED = 2 ** 20;

// With --test-force-exit, Node.js 20 would exit without waiting for its reporters.
const { exit } = process;
const forced = process.execArgv.includes('--test-force-exit');
if (forced) process.exit = () => {};

// Node.js cannot stop at a failure, and a failed test often leaves a server open that keeps its file from ending.
const decisive = new Set(JSON.parse(readFileSync(process.env.GATEWRIGHT_DECISIVE, 'utf8')));

function write(report) {
  writeFileSync(process.env.GATEWRIGHT_REPORT, JSON.stringify(report));
}

function explain(error) {
  const cause = error?.cause ?? error;
  return cause === undefined ? '' : String(cause?.stack ?? (typeof cause === 'string' ? cause : inspect(cause)));
}

export default async function* report(events) {
  const tests = [];
  const stderr = {};
  const stdout = {};
  const titles = [];
  const started = [];
  const late = [];
  for await (const { type, data } of events) {
    if (type === 'test:stdout' && data.message.includes('gatewright: a test file starts')) {
      started.push(resolve(data.file));
    } else if (type === 'test:stdout' && data.file) {
      stdout[resolve(data.file)] = ((stdout[resolve(data.file)] ?? '') + data.message).slice(-MOST_PRINTED);
    } else if (type === 'test:stderr') {
      const file = resolve(data.file ?? started.at(-1) ?? ''); // tap sends its own events, with no file
      stderr[file] = ((stderr[file] ?? '') + data.message).slice(-4000);
    } else if (type === 'test:diagnostic' && data.message.includes('generated asynchronous activity')) {
      late.push(data.message);
    } else if (type === 'test:start') {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === 'test:pass' || type === 'test:fail') {
      const whole = data.nesting === 0 && resolve(data.name) === data.file;
      const expected = type === 'test:pass' && data.expectFailure;
      const mark = [data.skip, data.todo, expected].find((each) => each !== undefined && each !== false);
      tests.push({
        titles: whole ? [] : [...titles.slice(0, data.nesting), data.name].map((title) => title.toWellFormed()),
        entry: (whole ? data.file : started.at(-1)) ?? data.file ?? '',
        file: data.file ?? '',
        line: data.line,
        result: mark !== undefined ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed',
        suite: data.details.type === 'suite',
        inherited: data.details.error?.failureType === 'subtestsFailed',
        message: (typeof mark === 'string' ? mark : explain(data.details.error)).toWellFormed(),
        printed: whole && type === 'test:fail' ? stdout[data.file]?.toWellFormed() : undefined,
        milliseconds: data.details.duration_ms,
      });
      if (tests.at(-1).result === 'failed' && decisive.has(tests.at(-1).titles.join('::'))) {
        write({ tests, started: [], stderr, late });
        exit(1);
      }
    }
  }
  write({ tests, started, stderr, late });
  if (forced) exit();
}
