import { execFile } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** Runs a program to its end. */
export function execute([program, ...words], { cwd = ROOT, env = {} } = {}) {
  return new Promise((resolve) => {
    execFile(
      program,
      words,
      { cwd, env: { ...process.env, ...env }, timeout: 50_000 },
      (error, stdout, stderr) => resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export const node = (...words) => execute([process.execPath, ...words]);
