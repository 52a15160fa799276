import { Flag } from '../../../engine/command';
import { lazyModule, lazySubcommand } from '../../../engine/modules/lazy';
import type { Backups } from './backups';
import { settings } from './settings';

const CHANGING = Flag.Admin | Flag.NoScript;
const READING = Flag.Admin | Flag.Stale;

const commands = {
  start: lazySubcommand<Backups>({
    syntax: 'BACKUP START',
    summary: 'Starts a backup: a snapshot, and a log of the writes that follow it.',
    flags: CHANGING,
  }),
  seal: lazySubcommand<Backups>({
    syntax: 'BACKUP SEAL',
    summary: 'Ends the backup with the writes so far, and leaves its files unchanged from here on.',
    flags: CHANGING,
  }),
  abort: lazySubcommand<Backups>({
    syntax: 'BACKUP ABORT',
    summary: 'Calls off a backup that is not sealed, and deletes its files.',
    flags: CHANGING,
  }),
  cleanup: lazySubcommand<Backups>({
    syntax: 'BACKUP CLEANUP',
    summary: 'Deletes the files of a sealed backup, or forgets a failed one.',
    flags: CHANGING,
  }),
  status: lazySubcommand<Backups>({
    syntax: 'BACKUP STATUS',
    summary: 'Returns the state of the backup, its error and its times.',
    flags: READING,
  }),
  list: lazySubcommand<Backups>({
    syntax: 'BACKUP LIST',
    summary: 'Returns the paths of the files that are ready to be copied.',
    flags: READING,
  }),
};

export const backup = lazyModule({
  load: (): typeof import('./implementation') => require('./implementation'),
  manifest: {
    name: 'backup',
    group: 'server',
    settings,
    commands,
    info: { Persistence: ({ loaded }) => ({ backup_in_progress: Number(loaded?.isInProgress ?? false) }) },
  },
});
