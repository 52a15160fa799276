import { Flag } from '../../../engine/command';
import { lazyCommand } from '../../../engine/modules/lazy';

export const dictadd = lazyCommand({
  syntax: 'FT.DICTADD dictionary term [term ...]',
  summary: 'Adds terms to a dictionary of the spell check.',
  flags: Flag.Write | Flag.DenyOom,
});

export const dictdel = lazyCommand({
  syntax: 'FT.DICTDEL dictionary term [term ...]',
  summary: 'Deletes terms from a dictionary.',
  flags: Flag.Write,
});

export const dictdump = lazyCommand({
  syntax: 'FT.DICTDUMP dictionary',
  summary: 'Returns the terms of a dictionary.',
  flags: Flag.ReadOnly,
});
