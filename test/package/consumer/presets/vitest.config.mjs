export default { test: { setupFiles: ['mayflydb/vitest'], testTimeout: 60_000, hookTimeout: 60_000 } };
