import { custom, oneOf, text, yesNo } from '../../engine/settings/setting';
import { checkTitleTemplate } from './title-template';

export const settings = {
  loglevel: oneOf(['debug', 'verbose', 'notice', 'warning', 'nothing'], {
    summary: 'How much to log.',
    default: 'notice',
  }),
  logfile: text({
    summary: 'The file to append the log to; empty for standard output.',
    default: '',
    access: 'fixed',
  }),
  daemonize: yesNo({
    summary: 'Whether the command returns once the server is ready, leaving it in the background.',
    default: false,
    access: 'fixed',
  }),
  pidfile: text({
    summary: 'A file to hold the process id while the server runs.',
    default: '',
    access: 'fixed',
  }),
  'set-proc-title': yesNo({
    summary: 'Whether `ps` shows `proc-title-template`, or else the command line without its secrets.',
    default: true,
    access: 'fixed',
  }),
  'proc-title-template': custom({
    summary: 'What `ps` shows. It can also hold {port}, {tls-port}, {unixsocket} and {config-file}.',
    default: '{title} {listen-addr} {server-mode}',
    parse: checkTitleTemplate,
    format: (template) => template,
  }),
};
