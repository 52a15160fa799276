// Snowball's algorithms that `snowball-stemmers` lacks.

import { stemmer as greek } from '@orama/stemmers/greek';
import { stemmer as hindi } from '@orama/stemmers/indian';
import { stemmer as indonesian } from '@orama/stemmers/indonesian';
import { stemmer as lithuanian } from '@orama/stemmers/lithuanian';
import { stemmer as nepali } from '@orama/stemmers/nepali';
import { stemmer as serbian } from '@orama/stemmers/serbian';

/** As in Redis, Malay borrows the stemmer of Indonesian. */
export const STEMMERS: Readonly<Record<string, (word: string) => string>> = {
  greek,
  hindi,
  indonesian,
  lithuanian,
  malay: indonesian,
  nepali,
  serbian,
};
