import { readFileSync } from 'node:fs';
import { defineConfig } from 'rolldown';
import { splitLazyParts } from './lazy-parts.mjs';

/** The few files that search takes from it are a thirtieth of its size, so they are bundled, with its licence. */
const STEMMERS = '@orama/stemmers';

const isPackage = (id) => /^(node:|@?[a-z][\w-]*($|\/))/.test(id) && !id.startsWith(STEMMERS);

const stemmersLicence = {
  name: 'stemmers-licence',
  generateBundle() {
    const source = readFileSync(`node_modules/${STEMMERS}/LICENSE.md`);
    this.emitFile({ type: 'asset', fileName: 'LICENSE.orama-stemmers.md', source });
  },
};

// Bundles in CommonJS: they load several times faster than the source tree, from `import` and `require`.
const commonJs = {
  input: {
    index: 'src/index.ts',
    cli: 'src/cli/main.ts',
    load: 'src/presets/load.ts',
    current: 'src/presets/current.ts',
    jest: 'src/presets/jest.ts',
    ioredis: 'src/presets/ioredis/index.ts',
  },
  platform: 'node',
  external: isPackage,
  preserveEntrySignatures: 'strict',
  plugins: [splitLazyParts('server'), stemmersLicence],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    exports: 'named',
    // As with ioredis itself, `require` gives the class.
    outro: ({ name }) => (name === 'ioredis' ? 'module.exports = Object.assign(Redis, exports);' : ''),
    comments: false,
    // The command loads its parts with `require`, which spares it the loader of ES modules.
    dynamicImportInCjs: false,
    cleanDir: true,
    chunkFileNames: '[name].js',
    // One chunk, since calls between chunks are slower. index.js stays tiny: `import` scans it for exports.
    codeSplitting: { groups: [{ name: 'server', test: /embedded-server\.ts$|embed.cluster.index\.ts$/ }] },
  },
};

// These wait for their server with a top-level `await`, which takes an ES module.
const presets = ['vitest', 'node-test'].map((name) => ({
  input: `src/presets/${name}.mts`,
  platform: 'node',
  external: (id) => !id.endsWith('.mts'),
  output: { file: `dist/${name}.mjs`, format: 'esm', comments: false },
}));

// Apart, so that an app's worker loads nothing of the server.
const worker = {
  input: 'src/worker/index.ts',
  platform: 'node',
  output: { file: 'dist/worker.js', format: 'cjs', strict: true, comments: false },
};

export default defineConfig([commonJs, ...presets, worker]);
