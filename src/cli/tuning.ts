import { setFlagsFromString } from 'node:v8';

/**
 * A command is many small functions, more than V8 inlines into one by default; a larger budget saves a quarter
 * of its time. Only for a process that is Mayfly's own: an embedded server leaves its host's V8 alone.
 */
export function tuneV8(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=40000');
  // Counts of calls stop once a function is compiled: after a bulk load, finding a key would pass for rare.
  setFlagsFromString('--min-inlining-frequency=0.02');
}
