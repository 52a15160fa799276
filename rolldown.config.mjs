import { defineConfig } from 'rolldown';

const isPackage = (id) => /^(node:|@?[a-z][\w-]*($|\/))/.test(id);

// One CommonJS file per entry: it loads several times faster than the source tree, from `import` and `require`.
const bundle = (input, file) => ({
  input,
  platform: 'node',
  external: isPackage,
  output: { file, format: 'cjs', strict: true, codeSplitting: false },
});

export default defineConfig([
  bundle('src/index.ts', 'dist/index.js'),
  bundle('src/cli/main.ts', 'dist/cli.js'),
]);
