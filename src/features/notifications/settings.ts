import { custom } from '../../engine/settings/setting';
import { formatEventClasses, parseEventClasses } from './event-classes';

export const settings = {
  'notify-keyspace-events': custom({
    summary: 'Which keyspace events to publish, as letters: "Ex" is expired keys.',
    default: '',
    parse: (text) => formatEventClasses(parseEventClasses(text)),
    format: (letters) => letters,
  }),
};
