// A lazy module with a type of its own, a counter, and with data of its own in snapshots, the counters' unit.

import { Flag, subcommand } from '../../../src/engine/command';
import { lazyCommand, lazySubcommand } from '../../../src/engine/modules/lazy';
import { integer } from '../../../src/engine/settings/setting';
import { MODULE_TYPE } from './record';

export const manifest = {
  name: 'tally',
  listing: { name: 'Tally', version: 10203 },
  objectTypes: [MODULE_TYPE.name],
  settings: { 'tally-step': integer({ summary: 'What TALLY.ADD adds.', default: 1 }) },
  categories: ['tally'],
  commands: {
    add: lazyCommand({ syntax: 'TALLY.ADD key', summary: 'Adds a step.', flags: Flag.Write | Flag.Fast }),
    get: lazyCommand({
      syntax: 'TALLY.GET key',
      summary: 'Returns the total.',
      flags: Flag.ReadOnly | Flag.Fast,
    }),
    setUnit: lazySubcommand({ syntax: 'TALLY.UNIT SET name', summary: 'Names the unit.' }),
    getUnit: subcommand({
      syntax: 'TALLY.UNIT GET',
      summary: 'Returns the unit.',
      run: ({ reply }, _args, { loaded }) => reply.text(loaded?.unit ?? 'none'),
    }),
  },
  info: { Tally: ({ loaded }) => ({ tally_adds: loaded?.adds ?? 0 }) },
  snapshot: {
    save: ({ loaded }) => ({ aux: loaded?.unit ? { 'tally-unit': loaded.unit } : {} }),
    restore(state, { aux }) {
      const unit = aux.get('tally-unit');
      const target = unit ? state.get() : state.loaded;
      return target && (() => Object.assign(target, { unit }));
    },
  },
};
