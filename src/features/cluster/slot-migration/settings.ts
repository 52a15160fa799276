import { bytes, integer } from '../../../engine/settings/setting';

export const settings = {
  'cluster-slot-migration-handoff-max-lag-bytes': bytes({
    summary: 'An atomic migration pauses writes and hands over once the destination lacks no more than this.',
    default: 1024 * 1024,
  }),
  'cluster-slot-migration-write-pause-timeout': integer({
    summary: 'Milliseconds after which that pause ends, and the migration fails.',
    default: 10_000,
  }),
  'cluster-slot-migration-sync-buffer-drain-timeout': integer({
    summary: 'The least milliseconds that a destination gets to catch up with writes, after the snapshot.',
    default: 60_000,
    isHidden: true,
  }),
  'cluster-slot-migration-max-archived-tasks': integer({
    summary: 'How many migrations that have ended CLUSTER MIGRATION STATUS remembers.',
    default: 32,
    min: 1,
    isHidden: true,
  }),
};
