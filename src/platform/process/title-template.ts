// `proc-title-template`: text with variables in braces. "{{" stands for a brace.

import { SettingError } from '../../engine/settings/setting';

const VARIABLES = [
  'title',
  'listen-addr',
  'server-mode',
  'config-file',
  'port',
  'tls-port',
  'unixsocket',
] as const;
const PLACEHOLDER = new RegExp(`\\{\\{|\\{(${VARIABLES.join('|')})\\}`, 'g');

export type TitleVariables = Readonly<Record<(typeof VARIABLES)[number], string>>;

export function checkTitleTemplate(template: string): string {
  if (template.trim() === '' || template.replace(PLACEHOLDER, '').includes('{')) {
    throw new SettingError('template format is invalid or contains unknown variables');
  }
  return template;
}

export function expandTitleTemplate(template: string, variables: TitleVariables): string {
  return template
    .replace(PLACEHOLDER, (_, name?: keyof TitleVariables) => (name ? variables[name] : '{'))
    .trim();
}
