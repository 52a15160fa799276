import { bytes, integer, words } from '../setting';

export const settings = {
  port: integer({ summary: 'The TCP port to listen on.', default: 6379, max: 65535, access: 'fixed' }),
  bind: words({
    summary: 'The addresses to listen on. One that starts with "-" may be unavailable.',
    default: ['127.0.0.1', '-::1'],
    access: 'fixed',
  }),
  'proto-max-bulk-len': bytes({
    summary: 'The longest argument, and the longest string that a command may build.',
    default: 512 * 1024 * 1024,
    min: 1024 * 1024,
  }),
  'client-query-buffer-limit': bytes({
    summary: 'A client with more input than this waiting to run is disconnected.',
    default: 1024 * 1024 * 1024,
    min: 1024 * 1024,
  }),
};
