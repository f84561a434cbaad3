// Takes the place of a test file, so that modules load as they do for the tests. It answers inputs until it is ended.
async function observe({ root, socket, load, forget, builtin, requires }) {
  // Without `node:`, which Jest before 27 does not know.
  const [net, vm, readline, modules] = await Promise.all(
    ['net', 'vm', 'readline', 'module'].map((name) => builtin(name)),
  );
  const requireThere = requires ?? modules.createRequire(`${root}/`);
  const AsyncFunction = (async () => {}).constructor;
  const { setTimeout, clearTimeout } = globalThis;
  const timed = { script: new vm.Script('run()'), context: vm.createContext() }; // only a script has a time limit
  let marks;
  globalThis.__gatewright = (watched, line) => {
    marks?.reached.add(watched);
    marks?.route.add(`${watched}.${line}`);
    if (marks) marks.count += 1;
  };
  process.on('uncaughtException', () => {}).on('unhandledRejection', () => {});
  process.exit = (code) => {
    throw Object.assign(new Error(String(code ?? 0)), { name: 'Exit' });
  };

  async function attempt(code, milliseconds) {
    const lines = code.split('\n');
    const loaded = new Map();
    const wanted = [...code.matchAll(/\b(await import|require)\('([^']+)'\)/g)];
    try {
      for (const [, how, name] of wanted) {
        const whole = name.startsWith('.') ? `${root}/${name.replace(/^\.\//, '')}` : name;
        loaded.set(name, how === 'require' ? requireThere(whole) : await load(whole));
      }
    } catch (error) {
      return { ...raised(error), is_refusal: false, is_misuse: true };
    }
    const body = [...lines.slice(0, -1), `return __spelled(${lines.at(-1)});`]
      .join('\n')
      .replace(/\b(await import|require)\(/g, '__loaded(');
    let timer;
    try {
      timed.context.run = new AsyncFunction('__loaded', '__spelled', `'use strict'; ${body}`).bind(
        null,
        (name) => loaded.get(name),
        spelled,
      );
      Object.assign(marks, { reached: new Set(), route: new Set(), count: 0 });
      const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds, { has_died: true })));
      return await Promise.race([
        timed.script.runInContext(timed.context, { timeout: milliseconds }).then((value) => ({ value })),
        late,
      ]);
    } catch (error) {
      return error?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? { has_died: true } : raised(error, marks.count > 0);
    } finally {
      clearTimeout(timer);
    }
  }

  const connection = net.connect(socket);
  for await (const line of readline.createInterface({ input: connection })) {
    const { inputs, alone, chance, milliseconds } = JSON.parse(line);
    for (const code of inputs) {
      if (alone) await forget(requireThere);
      const printed = [];
      let state = chance + 1;
      Math.random = () => (((state = (state * 48271 + 11) % 2147483647) * 7919) % 2147483647) / 2147483647;
      console.log = (...values) =>
        printed.length < 200 &&
        printed.push(values.map((each) => (typeof each === 'string' ? each : spelled(each))).join(' '));
      marks = { reached: new Set(), route: new Set(), count: 0 };
      const globals = new Set(Object.keys(globalThis));
      const variables = { ...process.env };
      let seen = await attempt(code, milliseconds);
      for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
      for (const [name, value] of Object.entries(variables)) if (process.env[name] !== value) process.env[name] = value;
      // In Jest's context, even strict code can assign to a name that it never declared.
      for (const name of Object.keys(globalThis).filter((each) => !globals.has(each) && code.includes(each))) {
        delete globalThis[name];
        seen = { error: ['ReferenceError'], is_misuse: true };
      }
      const answer = {
        ...seen,
        printed: seen.value ? printed.join('\n') : '',
        reached: [...marks.reached].map((each) => [each, []]),
        lines: [...marks.route].map((each) => each.split('.').map(Number)),
        route: [...marks.route].sort().join(),
        cost: (/await (?!import)/.test(code) ? 10 : 1) + Math.floor(marks.count / 500),
      };
      const tidy = (_, value) =>
        typeof value === 'string' ? value.replaceAll(root, '.').slice(0, 50000).toWellFormed() : value;
      connection.write(`${JSON.stringify(answer, tidy)}\n`);
    }
  }
}
