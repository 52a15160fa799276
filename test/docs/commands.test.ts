import { expect, test } from 'vitest';
import { CATALOG } from '../../src/server';

const TITLES = { generic: 'Keys', hyperloglog: 'HyperLogLog', json: 'JSON', pubsub: 'Pub/sub' };

const titleOf = (group) => TITLES[group] ?? group[0].toUpperCase() + group.slice(1).replaceAll('-', ' ');
const anchorOf = (title) => title.toLowerCase().replace(/ /g, '-').replace(/\//g, '');
const cell = (text) => text.replaceAll('|', '\\|');

function isListed({ name, parent, subcommands, arity }) {
  const onlyGroups = subcommands.length > 0 && arity === -2;
  return !onlyGroups && !(parent && name.endsWith('|help'));
}

const DEBUG_WORDS = CATALOG.modules.flatMap(({ debug = {} }) => Object.keys(debug)).sort();

function section(group) {
  const rows = CATALOG.registry.all
    .filter((command) => command.family.group === group && isListed(command))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ declaration }) => `| \`${cell(declaration.syntax)}\` | ${cell(declaration.summary)} |`);
  return (
    rows.length > 0 && [`## ${titleOf(group)}`, '', '| Command | What it does |', '| --- | --- |', ...rows]
  );
}

test('docs/commands.md lists the declared commands', async () => {
  const groups = [...new Set(['generic', ...CATALOG.registry.all.map(({ family }) => family.group)])];
  const page = [
    '# Commands',
    '',
    'This page is generated from the command declarations by `npx vitest run test/docs -u`.',
    '',
    '`[a | b]` is an optional choice, `<a | b>` a required one, and `...` repeats. A command with subcommands also',
    'has `HELP`. `COMMAND INFO name` gives flags, key positions and ACL categories.',
    '',
    `DEBUG has ${DEBUG_WORDS.join(', ')}.`,
    '',
    groups.map((group) => `[${titleOf(group)}](#${anchorOf(titleOf(group))})`).join(' · '),
    '',
    ...groups.flatMap((group) => [...section(group), '']),
  ];
  await expect(page.join('\n')).toMatchFileSnapshot('../../docs/commands.md');
});
