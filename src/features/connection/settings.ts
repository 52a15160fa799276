import { text } from '../../engine/settings/setting';

export const settings = {
  'availability-zone': text({
    summary: 'The zone that HELLO and INFO name, for clients that read from a replica near them.',
    default: '',
  }),
};
