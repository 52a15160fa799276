import { bytes, custom, integer, text, words } from '../../engine/settings/setting';
import { formatEventClasses, parseEventClasses } from '../notifications/event-classes';

export const settings = {
  'notify-keyspace-events': custom({
    summary: 'Which keyspace events to publish, as letters: "Ex" is expired keys.',
    default: '',
    parse: (text) => formatEventClasses(parseEventClasses(text)),
    format: (letters) => letters,
  }),
  'expiry-stream': text({
    summary: 'The stream that gets an entry for each key or field that expires, in its own database.',
    default: '',
  }),
  'expiry-stream-match': words({
    summary: 'Globs, of which a key must match one to get entries in the expiry stream. Empty for all keys.',
    default: [],
  }),
  'expiry-stream-maxlen': integer({
    summary: 'The expiry stream drops its oldest entries beyond this many, read or not. 0 keeps them all.',
    default: 0,
  }),
  'expiry-stream-max-content': bytes({
    summary: "Larger content is left out of the expiry stream's entries.",
    default: 64 * 1024,
    max: 64 * 1024 * 1024,
  }),
};
