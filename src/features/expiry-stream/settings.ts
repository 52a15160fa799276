import { bytes, integer, text, words } from '../../engine/settings/setting';

export const settings = {
  'expiry-stream': text({
    summary: 'The stream that gets an entry for each key or field that expires, in its own database.',
    default: '',
    exposesKeys: true,
  }),
  'expiry-stream-match': words({
    summary: 'Globs, of which a key must match one to get entries in the expiry stream. Empty for all keys.',
    default: [],
    exposesKeys: true,
  }),
  'expiry-stream-maxlen': integer({
    summary: 'The expiry stream drops its oldest entries beyond this many, read or not. 0 keeps them all.',
    default: 0,
    exposesKeys: true,
  }),
  'expiry-stream-max-content': bytes({
    summary: "Larger content is left out of the expiry stream's entries.",
    default: 64 * 1024,
    exposesKeys: true,
    max: 64 * 1024 * 1024,
  }),
};
