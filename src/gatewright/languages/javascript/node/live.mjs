// Keeps Vitest or Jest loaded. Each line on descriptor 4 is a command line, and gets one line on descriptor 3.
import { writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';

const { run } = await import(`./live-${process.argv[2]}.mjs`);
const fromProject = createRequire(`${process.cwd()}/`);

// Not as a file: a thread would wait in its read, and `process.exit` in a test would wait for that thread.
for await (const line of createInterface({ input: new Socket({ fd: 4, writable: false }) })) {
  // With no answer, a fresh process is asked.
  const answer = await run(JSON.parse(line), fromProject).catch(() => null);
  writeSync(3, `${JSON.stringify(answer)}\n`);
}
