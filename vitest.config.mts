import { defineConfig } from 'vitest/config';
import { importLazyParts } from './lazy-parts.mjs';

export default defineConfig({
  plugins: [importLazyParts()],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build.ts'],
    // Servers share nothing, so files can share a worker and load the source once.
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
