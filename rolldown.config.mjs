import { defineConfig } from 'rolldown';
import { splitLazyParts } from './lazy-parts.mjs';

const isPackage = (id) => /^(node:|@?[a-z][\w-]*($|\/))/.test(id);

// Bundles in CommonJS: they load several times faster than the source tree, from `import` and `require`.
export default defineConfig({
  input: { index: 'src/index.ts', cli: 'src/cli/main.ts' },
  platform: 'node',
  external: isPackage,
  preserveEntrySignatures: 'strict',
  plugins: [splitLazyParts('server')],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    comments: false,
    // The command loads its parts with `require`, which spares it the loader of ES modules.
    dynamicImportInCjs: false,
    cleanDir: true,
    chunkFileNames: '[name].js',
    // One chunk, since calls between chunks are slower. index.js stays tiny: `import` scans it for exports.
    codeSplitting: { groups: [{ name: 'server', test: /embedded-server\.ts$/ }] },
  },
});
