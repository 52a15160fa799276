// A recording is a text file: when it was made, and then each request with the reply that Redis gave.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteIfNeeded } from '../../src/engine/settings/setting';

const FOLDER = join(import.meta.dirname, 'replies');
const ARROW = '  =>  ';

export const spell = (words) => words.map(quoteIfNeeded).join(' ');

/** A bulk string, an integer or an array stands as itself, and any other frame under its type: `{"+":"OK"}`. */
function toJson({ type, value }) {
  const content = Array.isArray(value) ? value.map(toJson) : value;
  if (type === ':' && Number.isSafeInteger(Number(value))) return Number(value);
  return type === '$' || (type === '*' && content) ? content : { [type]: content };
}

function fromJson(json) {
  if (typeof json === 'number') return { type: ':', value: String(json) };
  if (typeof json === 'string' || json === null) return { type: '$', value: json };
  const [[type, value]] = Array.isArray(json) ? [['*', json]] : Object.entries(json);
  return { type, value: Array.isArray(value) ? value.map(fromJson) : value };
}

/** A long run of zero bytes, as padding makes, is written with its count. */
const shorten = (text) => text.replace(/(\\u0000){16,}/g, (run) => `\\0{${JSON.parse(`"${run}"`).length}}`);
const lengthen = (text) => text.replace(/\\0\{(\d+)\}/g, (_, count) => '\\u0000'.repeat(count));

const escapeBytes = (text) =>
  text.replace(/[^ -~]/g, (byte) => `\\u${byte.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function writeRecording(name, { version, timeMs, exchanges }) {
  const lines = exchanges.map(
    ({ request, reply }) => request + ARROW + shorten(escapeBytes(JSON.stringify(toJson(reply)))),
  );
  const heading = `# Redis ${version} at ${new Date(timeMs).toISOString()}, written by npm run record`;
  writeFileSync(join(FOLDER, `${name}.txt`), `${[heading, ...lines].join('\n')}\n`);
}

export function readRecording(name) {
  const [heading, ...lines] = readFileSync(join(FOLDER, `${name}.txt`), 'latin1')
    .trimEnd()
    .split(/\r?\n/);
  const exchanges = lines.map((line) => {
    const [request, reply] = line.split(ARROW);
    return { request, reply: fromJson(JSON.parse(lengthen(reply))) };
  });
  return { timeMs: Date.parse(/ at (\S+),/.exec(heading)[1]), exchanges };
}

export const recordingNames = () => readdirSync(FOLDER).map((file) => file.replace(/\.txt$/, ''));
