import { portNumber, text, yesNo } from '../../engine/settings/setting';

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
  'cluster-announce-port': portNumber({
    summary: 'The port to give cluster clients, in place of the one that they reached.',
    default: 0,
  }),
};
