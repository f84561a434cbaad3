// Preloaded into every Node.js process of a test run. It asks V8 which of the project's lines ran, so the
// project needs no coverage package, and no comment or setting can hide a line.
'use strict';
const { readFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { SourceMap } = require('node:module');
const { dirname, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { addLines, mapAddress, write } = require('./ran-lines.cjs');

const { GATEWRIGHT_ROOT: root, GATEWRIGHT_LINES: folder } = process.env;
const session = new Session();

// A session with one's own thread answers at once.
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

function pathOf(url, from = root) {
  return url.startsWith('file:') ? fileURLToPath(url) : resolve(from, url.replace(/\?.*/, ''));
}

function isOurs(url) {
  if (!url.startsWith('file:///') && !url.startsWith('/')) return false;
  const path = pathOf(url);
  return path.startsWith(root) && !path.slice(root.length).includes('node_modules/');
}

function sourceMapOf(path, code) {
  const url = mapAddress(code);
  // Since version 5, Vitest keeps a module's map beside its code.
  if (!url) return globalThis.__vitest_worker__?.evaluatedModules?.getModuleSourceMapById?.(path)?.map;
  try {
    const inline = url.startsWith('data:');
    return JSON.parse(inline ? Buffer.from(url.split(',')[1], 'base64') : readFileSync(pathOf(url, dirname(path))));
  } catch {
    return undefined;
  }
}

// A function from a place in the code that ran to the file and line that a person wrote.
function origins(path, code) {
  const payload = sourceMapOf(path, code);
  if (!payload?.sources) return (line) => [path, line];
  const map = new SourceMap(payload);
  const from = resolve(dirname(path), payload.sourceRoot ?? '');
  // Tools that compile one file in memory do not agree on how to name it.
  const itself = payload.sources.length === 1 && path.endsWith(`/${payload.sources[0]?.split('/').at(-1)}`);
  return (line, column) => {
    const entry = map.findEntry(line, column);
    if (entry.generatedLine !== line || entry.originalLine === undefined) return [];
    return [itself ? path : pathOf(entry.originalSource ?? '', from), entry.originalLine];
  };
}

// Records the lines that ran since the last call, and the test file that ran them.
exports.record = (test = process.env.GATEWRIGHT_TEST_FILE ?? '') => {
  const scripts = (ask('Profiler.takePreciseCoverage')?.result ?? []).filter(({ url }) => isOurs(url));
  if (!scripts.length) return;
  const lines = {};
  ask('Debugger.enable');
  for (const { scriptId, url, functions } of scripts) {
    const code = ask('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
    addLines(lines, code, functions, origins(pathOf(url), code));
  }
  ask('Debugger.disable');
  write(folder, test, lines);
};

try {
  session.connect();
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => exports.record());
} catch {
  // The process that `node --test` starts the files from has no inspector, and runs none of the project's code.
}
