// Turns the ranges that V8 counted in one script into lines of the files that a person wrote.
'use strict';
const { appendFileSync } = require('node:fs');
const { threadId } = require('node:worker_threads');

// `origin` gives the file and the line, from 0, for a line and a column of `code`.
exports.addLines = (lines, code, functions, origin) => {
  const ran = new Uint8Array(code.length);
  // Outer ranges come before the ranges inside them.
  for (const range of functions.flatMap((each) => each.ranges)) {
    ran.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
  }
  let offset = 0;
  code.split('\n').forEach((text, line) => {
    for (const { index } of text.startsWith('//#') ? [] : text.matchAll(/[\w$]+|[([<'"`]/g)) {
      const [file, written] = ran[offset + index] ? origin(line, index) : [];
      if (file) (lines[file] ??= new Set()).add(written + 1);
    }
    offset += text.length + 1;
  });
};

exports.mapAddress = (code) => [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];

exports.write = (folder, test, lines) => {
  const row = JSON.stringify({ test, lines }, (_, value) => (value instanceof Set ? [...value] : value));
  appendFileSync(`${folder}/${process.pid}-${threadId}`, `${row}\n`);
};
