import { defineConfig } from 'rolldown';

const isPackage = (id) => /^(node:|@?[a-z][\w-]*($|\/))/.test(id);

// Bundles in CommonJS: they load several times faster than the source tree, from `import` and `require`.
const common = { platform: 'node', external: isPackage };
const output = { format: 'cjs', strict: true };

const INTERPRETER = 'src/scripting/interpreter.ts';
const STAND_IN = '\0lazy-interpreter';

/** Leaves most of Lua on disk until the first script. Commands cannot wait for an `import()`. */
const lazyInterpreter = {
  name: 'lazy-interpreter',
  resolveId(id, importer) {
    if (importer === STAND_IN) return { id, external: true };
    return id.endsWith('/interpreter') ? STAND_IN : null;
  },
  load(id) {
    if (id !== STAND_IN) return null;
    return `
      export function Interpreter(engine) { return new (require('./lua.js').Interpreter)(engine); }
      export function failureText(...words) { return require('./lua.js').failureText(...words); }`;
  },
};

export default defineConfig([
  {
    ...common,
    input: { index: 'src/index.ts', lua: INTERPRETER },
    plugins: [lazyInterpreter],
    preserveEntrySignatures: 'strict',
    output: {
      ...output,
      dir: 'dist',
      comments: false,
      chunkFileNames: '[name].js',
      // One chunk, since calls between chunks are slower. index.js stays tiny: `import` scans it for exports.
      codeSplitting: { groups: [{ name: 'server', test: /embedded-server\.ts$/ }] },
    },
  },
  { ...common, input: 'src/cli/main.ts', output: { ...output, file: 'dist/cli.js', codeSplitting: false } },
]);
