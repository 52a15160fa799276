// MAYFLY WHY and MAYFLY DEADLINES, with their replies as objects.

import type { Argument, Deadline, DeadlineOptions, Removal, ReplyOf } from './api';

type Call = (...words: Argument[]) => Promise<ReplyOf<string>>;
type Row = [key: string, type: string, member: string | null, time: number | bigint];

const DEFAULT_COUNT = 10;

export async function askWhy(call: Call, key: string | Uint8Array): Promise<Removal | undefined> {
  const words = (await call('MAYFLY', 'WHY', key)) as string[] | null;
  if (!words) return undefined;
  const camelCase = (name: string): string => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(
    words.flatMap((word, i) => (i % 2 ? [] : [[camelCase(word), words[i + 1]]])),
  ) as unknown as Removal;
}

export async function askDeadlines(
  call: Call,
  { match, count = DEFAULT_COUNT, withinMs }: DeadlineOptions = {},
): Promise<Deadline[]> {
  const filters = [
    ...(match === undefined ? [] : ['MATCH', match]),
    ...(withinMs === undefined ? [] : ['WITHIN', withinMs]),
  ];
  const found: Deadline[] = [];
  let cursor = '0';
  do {
    const left = Math.min(count - found.length, Number.MAX_SAFE_INTEGER);
    const reply = await call('MAYFLY', 'DEADLINES', ...filters, 'COUNT', left, 'CURSOR', cursor);
    const [next, rows] = reply as [string, Row[]];
    for (const [key, type, member, time] of rows) {
      found.push({ key, type, ...(member !== null && { member }), time: Number(time) });
    }
    cursor = next;
  } while (cursor !== '0' && found.length < count);
  return found;
}
