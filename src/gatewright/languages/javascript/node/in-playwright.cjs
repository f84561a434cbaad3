// Preloaded into Playwright's workers. It stands the installed Chromium in for one that was never downloaded,
// and records the lines that the pages ran. A script is traced to a file by its text, whichever server served it.
'use strict';
const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { SourceMap, createRequire } = require('node:module');
const { addLines, mapAddress, write } = require('./ran-lines.cjs');

const { GATEWRIGHT_BROWSER: installed, GATEWRIGHT_SOURCES: index, GATEWRIGHT_LINES: folder } = process.env;
const worker = /^(.*\/node_modules\/(playwright|@playwright\/test))\/lib\//.exec(process.argv[1] ?? '');

function wrap(object, name, around) {
  const original = object[name].bind(object);
  object[name] = (...given) => around(original, ...given);
}

async function mapOf({ url, source }) {
  const address = mapAddress(source);
  const place = address && new URL(address, url);
  if (!place || (place.protocol !== 'data:' && place.origin !== new URL(url).origin)) return undefined;
  return (await fetch(place, { redirect: 'error' })).json();
}

async function originOf(script, sources) {
  const fileWith = (text, name) => {
    const hash = createHash('sha256').update(text.replace(/^\uFEFF|\r/g, '')).digest('hex');
    return sources[hash]?.find((path) => name.endsWith(path.split('/').at(-1))) ?? sources[hash]?.[0];
  };
  const itself = fileWith(script.source, script.url);
  if (itself) return (line) => [itself, line];
  const payload = await mapOf(script).catch(() => undefined);
  const parts = payload?.sections?.map((each) => each.map) ?? [payload];
  const named = parts.flatMap((part) => part?.sourcesContent?.map((text, at) => [part.sources[at], text]) ?? []);
  const files = new Map(named.map(([name, text]) => [name, text && fileWith(text, name)]));
  if (![...files.values()].some(Boolean)) return undefined;
  const map = new SourceMap(payload);
  return (line, column) => {
    const entry = map.findEntry(line, column);
    return entry.generatedLine === line ? [files.get(entry.originalSource), entry.originalLine] : [];
  };
}

function measure(browser, test) {
  const sources = JSON.parse(readFileSync(index));
  const start = (page) => page.coverage.startJSCoverage({ resetOnNavigation: false }).catch(() => {});
  const record = async (page) => {
    const lines = {};
    for (const script of await page.coverage.stopJSCoverage().catch(() => [])) {
      const isOurs = script.source && /^(?!.*\/node_modules\/)(webpack|file:|\w+:\/\/(localhost|127\.|\[::1))/.test(script.url);
      const origin = isOurs && (await originOf(script, sources));
      if (origin) addLines(lines, script.source, script.functions, origin);
    }
    write(folder, fileOf(test), lines);
  };
  wrap(browser, 'newContext', async (newContext, ...options) => {
    const context = await newContext(...options);
    const pages = new Set();
    const finish = (page) => pages.delete(page) && record(page);
    wrap(context, 'newPage', async (newPage, ...given) => {
      const page = await newPage(...given);
      await start(page);
      pages.add(page);
      // What a document ran is forgotten with it.
      for (const name of ['goto', 'reload', 'goBack', 'goForward']) {
        wrap(page, name, (leave, ...where) => record(page).then(() => start(page)).then(() => leave(...where)));
      }
      wrap(page, 'close', async (close, ...how) => (await finish(page), close(...how)));
      return page;
    });
    wrap(context, 'close', async (close, ...how) => (await Promise.all([...pages].map(finish)), close(...how)));
    return context;
  });
}

function fileOf(test) {
  try {
    return test().info().file;
  } catch {
    return ''; // no test is running
  }
}

if (worker && process.send) {
  const theirs = createRequire(`${worker[1]}/`);
  const playwright = theirs('playwright-core');
  const test = () => theirs(worker[2] === 'playwright' ? 'playwright/test' : '@playwright/test').test;
  const isMissing = (error) => /Executable doesn't exist|distribution '[\w-]+' is not found/.test(error.message);
  for (const name of ['chromium', 'firefox', 'webkit']) {
    wrap(playwright[name], 'launch', async (launch, options) => {
      const browser = await launch(options).catch((error) => {
        if (!isMissing(error)) throw error;
        if (name === 'chromium' && installed) return launch({ ...options, channel: undefined, executablePath: installed });
        test().info().annotations.push({ type: 'gatewright-no-browser', description: name });
        return test().skip(true, `${name} is not installed`);
      });
      if (name === 'chromium' && index) measure(browser, test);
      return browser;
    });
  }
}
