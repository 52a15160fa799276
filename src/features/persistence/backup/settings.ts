import { INT32_MAX } from '../../../base/numbers/int64';
import { integer } from '../../../engine/settings/setting';
import { fileName } from '../settings';

export const settings = {
  backupdirname: fileName('backupdirname', {
    summary: "BACKUP's folder, inside dir.",
    default: 'backupdir',
    access: 'fixed',
  }),
  'backup-sealed-ttl': integer({
    summary: 'Seconds after which a sealed backup is deleted; 0 leaves that to BACKUP CLEANUP.',
    default: 0,
    max: INT32_MAX,
  }),
};
