import { Slice } from '../../../base/bytes/slice';
import { ensure } from '../../../store/rdb/format';
import type { AuxRecord } from '../../../store/rdb/module-extras';
import type { ModuleReader } from '../../../store/rdb/module-records';
import { DICTIONARY_TYPE, MODULE_NAME } from '../record-types';
import { readTerminated, writeTerminated } from '../suggestions/codec';
import { MAX_DICTIONARIES, MAX_NAME_BYTES, type Wordlists } from './dictionaries';

/** Redis stores a score with each term, which nothing reads. */
const SCORE = 1;

export function dictionariesRecord(lists: Wordlists): AuxRecord {
  return {
    type: DICTIONARY_TYPE,
    module: MODULE_NAME,
    holds: 'dictionaries of the spell check',
    isAfterKeys: true,
    write(out) {
      out.unsigned(lists.size);
      for (const [name, words] of lists) {
        writeTerminated(out, Slice.of(name));
        out.unsigned(words.length);
        for (const word of words) {
          writeTerminated(out, Slice.of(word));
          out.double(SCORE);
        }
      }
    },
  };
}

/** Throws an `RdbError`. */
export function readDictionariesRecord(input: ModuleReader): Wordlists {
  const { version } = input.type;
  ensure(version <= DICTIONARY_TYPE.version, `it holds dictionaries in the unknown layout ${version}`);
  const lists = new Map<string, string[]>();
  for (let left = input.count(); left > 0; left--) {
    const name = readTerminated(input).toString();
    const words: string[] = [];
    for (const count = input.count(); words.length < count; input.double())
      words.push(readTerminated(input).toString());
    lists.set(name, words);
    ensure(
      name.length <= MAX_NAME_BYTES && lists.size <= MAX_DICTIONARIES,
      'its dictionaries are beyond the limits',
    );
  }
  input.end();
  return lists;
}
