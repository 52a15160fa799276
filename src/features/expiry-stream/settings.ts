import { bytes, integer, oneOf, text, words } from '../../engine/settings/setting';

export const settings = {
  'expiry-stream': text({
    summary: 'The stream that gets an entry for each key, field or member that expires, in its own database.',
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
    summary: "The most content in one of the expiry stream's entries. More is added in pieces.",
    default: 64 * 1024,
    exposesKeys: true,
    max: 64 * 1024 * 1024,
  }),
  'expiry-stream-max-pieces': integer({
    summary: 'Content over this many times expiry-stream-max-content is left out of the expiry stream.',
    default: 128,
    exposesKeys: true,
    min: 1,
    max: 65_536,
  }),
  'expiry-stream-content': oneOf(['full', 'names'], {
    summary: "Whether the expiry stream's entries hold last values, or only names.",
    default: 'full',
    exposesKeys: true,
  }),
};
