// WITHLABELS and SELECTED_LABELS.

import { type Label, MAX_LABEL_BYTES } from '../labels/labels';
import { refusal } from './common';
import { ABSENT, type Words } from './words';

const MAX_SELECTED = 50;
/** Any of these ends the names. */
const KEYWORDS = [
  'WITHLABELS',
  'AGGREGATION',
  'LIMIT',
  'GROUPBY',
  'REDUCE',
  'FILTER',
  'FILTER_BY_VALUE',
  'FILTER_BY_TS',
  'COUNT',
  'EXCLUDEEMPTY',
];

const BOTH = refusal('cannot accept WITHLABELS and SELECT_LABELS together');
const TOO_MANY = refusal('reached max size for SELECT_LABELS');
const NONE = refusal('SELECT_LABELS should have at least 1 parameter');

/** Gives the labels to show, of some to select from; `all` is what WITHLABELS shows. Undefined shows none. */
export type LabelChoice =
  | ((
      labels: readonly Label[],
      all?: readonly Label[],
    ) => readonly (readonly [name: string, value?: string])[])
  | undefined;

const foldCase = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

function readNames({ args, end }: Words, from: number): string[] {
  const names: string[] = [];
  for (let index = from; index < end && !KEYWORDS.some((keyword) => args.is(index, keyword)); index++) {
    if (names.length === MAX_SELECTED || args.bytes(index).length > MAX_LABEL_BYTES) throw TOO_MANY;
    names.push(args.text(index));
  }
  if (names.length === 0) throw NONE;
  return names;
}

export function readLabelChoice(words: Words): LabelChoice {
  const at = words.find('SELECTED_LABELS');
  if (words.has('WITHLABELS')) {
    if (at !== ABSENT) throw BOTH;
    return (labels, all = labels) => all;
  }
  if (at === ABSENT) return undefined;
  const names = readNames(words, at + 1);
  const folded = names.map(foldCase);
  // Unlike a filter, this takes a name in another letter case too.
  return (labels) =>
    names.map(
      (name, index) =>
        labels.find(([it]) => it === name) ??
        labels.find(([it]) => it.length === name.length && foldCase(it) === folded[index]) ?? [name],
    );
}
