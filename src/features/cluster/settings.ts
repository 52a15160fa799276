import { integer, text, yesNo } from '../../engine/settings/setting';
import { MAX_PORT } from '../../platform/network/settings';

export const settings = {
  'cluster-enabled': yesNo({
    summary: 'Serves cluster clients, as one node that owns every slot.',
    default: false,
    access: 'fixed',
  }),
  'cluster-announce-ip': text({
    summary: 'The address to give cluster clients, in place of the one that they reached.',
    default: '',
  }),
  'cluster-announce-port': integer({
    summary: 'The port to give cluster clients, in place of the one that they reached.',
    default: 0,
    max: MAX_PORT,
  }),
};
