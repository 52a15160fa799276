import { Slice } from '../../../base/bytes/slice';
import { type Codec, moduleForm, writeInSteps } from '../../../store/rdb/codec';
import { ensure, repeat, type Steps } from '../../../store/rdb/format';
import { type ModuleReader, ModuleWriter } from '../../../store/rdb/module-records';
import { MODULE_NAME, SUGGESTIONS_TYPE } from '../record-types';
import { Suggestions } from './suggestions';

const FIRST_WITH_PAYLOADS = 1;
/** This version has a count with each, which only an index's terms use. */
const FIRST_WITH_COUNTS = 2;

/** Redis stores these strings with the zero that ends them in C. */
export function writeTerminated(out: ModuleWriter, bytes: Slice): void {
  out.string(Slice.of(Buffer.concat([bytes.view()], bytes.length + 1)));
}

export function readTerminated(input: ModuleReader): Slice {
  const bytes = input.string();
  ensure(bytes.length > 0, 'a suggestion or a word has no end');
  return bytes.part(0, bytes.length - 1);
}

function readSuggestions(input: ModuleReader, suggestions: Suggestions): Steps {
  const { version } = input.type;
  ensure(version <= FIRST_WITH_COUNTS, `it holds suggestions in the unknown layout ${version}`);
  return repeat(input.count(), () => {
    const text = readTerminated(input).copy();
    const score = input.double();
    suggestions.put(text, score, version >= FIRST_WITH_PAYLOADS ? readTerminated(input) : undefined);
    if (version >= FIRST_WITH_COUNTS) input.unsigned();
  });
}

export const SUGGESTIONS_CODEC: Codec<Suggestions> = {
  forms: moduleForm(MODULE_NAME, SUGGESTIONS_TYPE, 'a dictionary of suggestions'),
  write(out, { entry, count }) {
    const values = new ModuleWriter(out);
    values.unsigned(count);
    return writeInSteps(out, (from, wanted) => {
      const suggestions = new Suggestions(entry);
      let place = from;
      for (let left = wanted; left > 0 && place < suggestions.end; left--) {
        const { text, score, payload } = suggestions.at(place);
        writeTerminated(values, text);
        values.double(score);
        writeTerminated(values, payload);
        place = suggestions.after(place);
      }
      return place < suggestions.end ? place : 0;
    });
  },
  readers: {},
  moduleReaders: { [SUGGESTIONS_TYPE.name]: readSuggestions },
};
