import { once } from '../../../base/once';
import { command, Flag, subcommand } from '../../../engine/command';
import { defineModule } from '../../../engine/module';
import { VARYING } from '../../../engine/shared/administration';
import { enabled } from '../declare';
import type { Host, Offers } from './host';
import { settings } from './settings';
import type { SlotMigrations } from './slot-migrations';

type State = SlotMigrations | undefined;

const code = once((): typeof import('./commands') => require('./commands'));

const FLAGS = Flag.Admin | Flag.Stale | Flag.NoAsyncLoading;

const migration = subcommand<State>({
  syntax:
    'CLUSTER MIGRATION <IMPORT start-slot end-slot [start-slot end-slot ...] | CANCEL <ID task-id | ALL> | STATUS <ID task-id | ALL>>',
  summary: 'Moves slots to this node atomically, calls that off, or says how far it is.',
  flags: FLAGS,
  arity: -4,
  run: (client, args, state) => code().migration(client, args, enabled(state)),
});

const syncslots = subcommand<State>({
  syntax: 'CLUSTER SYNCSLOTS step [argument [argument ...]]',
  summary: 'What nodes say to each other during an atomic migration.',
  flags: FLAGS,
  tips: [VARYING],
  run(client, args, state) {
    // A server outside the cluster may follow one of its primaries, and has no use for the news.
    if (!state && client.isReplaying) return client.reply.ok();
    code().syncslots(client, args, enabled(state));
  },
});

const trimslots = command<State>({
  syntax: 'TRIMSLOTS RANGES numranges start-slot end-slot [start-slot end-slot ...]',
  summary: 'Deletes the keys of slots that this node does not serve.',
  flags: Flag.Write,
  categories: ['keyspace', 'dangerous'],
  run: (client, args, state) => code().trimslots(client, args, enabled(state)),
});

export const slotMigration = defineModule({
  name: 'slot-migration',
  group: 'cluster',
  settings,
  create: (engine: Host, { routing, ...offers }: Offers): State =>
    routing && new (code().SlotMigrations)({ engine, routing, ...offers }),
  commands: { migration, syncslots, trimslots },
  snapshot: {
    save: (state) => state?.notice.save() ?? {},
    restore: (state, { aux }) => state && (() => state.notice.restore(aux)),
  },
  stop: (state) => state?.stop(),
});
