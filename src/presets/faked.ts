/** What fake timers replace. Redis clients hang without the real `setImmediate` and `nextTick`. */
export const FAKED = [
  'Date',
  'performance',
  'hrtime',
  'setTimeout',
  'clearTimeout',
  'setInterval',
  'clearInterval',
] as const;
