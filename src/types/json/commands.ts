import { Flag } from '../../engine/command';
import { lazyCommand } from '../../engine/modules/lazy';

export const set = lazyCommand({
  syntax: 'JSON.SET key path value',
  summary: 'Stores a whole document.',
  flags: Flag.Write | Flag.DenyOom,
});

export const get = lazyCommand({
  syntax: 'JSON.GET key [path]',
  summary: 'Returns what a path selects, as JSON.',
  flags: Flag.ReadOnly,
});

export const del = lazyCommand({
  syntax: 'JSON.DEL key',
  summary: 'Deletes a whole document.',
  flags: Flag.Write,
});
