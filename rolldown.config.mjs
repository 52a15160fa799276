import { defineConfig } from 'rolldown';

const isPackage = (id) => /^(node:|@?[a-z][\w-]*($|\/))/.test(id);

// Bundles in CommonJS: they load several times faster than the source tree, from `import` and `require`.
const common = { platform: 'node', external: isPackage };
const output = { format: 'cjs', strict: true };

export default defineConfig([
  {
    ...common,
    input: 'src/index.ts',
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
