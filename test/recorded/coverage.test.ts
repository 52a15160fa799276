import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CATALOG } from '../../src/server';
import { readRecording, recordingNames } from './recording';

const TESTS = join(import.meta.dirname, '..');
/** From the line that opens such a test or group, to the next that closes one as deep. */
const NEEDS_PEER = /^( *)(describe|test)\.skipIf\([^\n]*!(has(Redis|Valkey)|isOnPath)[\s\S]*?^\1\}?\);$/gm;
/** A request's first one or two words, in a string of their own each or together. */
const REQUEST = /(?:\[|\b(?:call|run|frame|send)\()\s*['"`]([A-Z_][\w.-]*)(?:(?: |', ')([A-Z][\w-]*))?/g;

const namesOf = (first, second) => [first, `${first}|${second}`].map((name) => name.toLowerCase());

/** Those that Redis did not refuse. */
function recordedNames() {
  const exchanges = recordingNames().flatMap((name) => readRecording(name).exchanges);
  return exchanges.flatMap(({ request, reply }) =>
    reply.type === '-' ? [] : namesOf(...request.split(' ')),
  );
}

/** A test that goes over all commands spells none of them, and so counts for nothing here. */
function spelledNames() {
  return readdirSync(TESTS, { recursive: true })
    .filter((file) => file.endsWith('.test.ts') && !file.startsWith('differential'))
    .map((file) => readFileSync(join(TESTS, file), 'utf8').replace(NEEDS_PEER, ''))
    .flatMap((text) => [...text.matchAll(REQUEST)].flatMap(([, first, second]) => namesOf(first, second)));
}

test('every command has a recorded reply, or a test that needs no other server', () => {
  const covered = new Set([...recordedNames(), ...spelledNames()]);
  const isGenerated = ({ name, subcommands }) => subcommands.length > 0 || name.endsWith('|help');
  const missing = CATALOG.registry.all.filter((it) => !isGenerated(it) && !covered.has(it.name));
  expect(missing.map(({ name }) => name)).toEqual([]);
});
