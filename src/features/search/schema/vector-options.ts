import { ReplyError } from '../../../base/errors';
import { badArguments, Fault, type OptionTable, type Words } from '../words';
import { ELEMENT_TYPES, METRICS, VectorSettings } from './definition';

export const MAX_DIMENSIONS = 32_768;
export const MAX_LINKS = 1024;
const MANDATORY = ['TYPE', 'DIM', 'DISTANCE_METRIC'];

type Count = 'dimensions' | 'links' | 'buildEffort' | 'searchEffort' | 'initialCapacity' | 'blockSize';

function describe({ algorithm }: VectorSettings, name: string): string {
  return `vector similarity ${algorithm} index \`${name}\``;
}

function count(key: Count, min: number, max = Number.MAX_SAFE_INTEGER): OptionTable<VectorSettings>[string] {
  return (vector, words, name) => {
    vector[key] = words.integer(describe(vector, name), min, max);
  };
}

function choose<Choice extends string>(choices: readonly Choice[], words: Words, what: string): Choice {
  const choice = choices.find((it) => words.take(it));
  if (!choice) throw badArguments(what, words.isAtEnd ? Fault.Missing : Fault.Unknown);
  return choice;
}

const COMMON: OptionTable<VectorSettings> = {
  TYPE(vector, words, name) {
    vector.elementType = choose(ELEMENT_TYPES, words, describe(vector, name));
  },
  DISTANCE_METRIC(vector, words, name) {
    vector.metric = choose(METRICS, words, describe(vector, name));
  },
  DIM: count('dimensions', 1, MAX_DIMENSIONS),
  INITIAL_CAP: count('initialCapacity', 0),
};

const OPTIONS: Readonly<Record<VectorSettings['algorithm'], OptionTable<VectorSettings>>> = {
  FLAT: { ...COMMON, BLOCK_SIZE: count('blockSize', 0) },
  HNSW: {
    ...COMMON,
    M: count('links', 1, MAX_LINKS),
    EF_CONSTRUCTION: count('buildEffort', 1),
    EF_RUNTIME: count('searchEffort', 1),
    EPSILON(vector, words, name) {
      vector.epsilon = words.double(describe(vector, name), 0);
    },
  },
};

/** The words after VECTOR. */
export function readVectorSettings(words: Words): VectorSettings {
  if (words.take('SVS-VAMANA'))
    throw new ReplyError('SVS-VAMANA is not supported by Mayfly: use HNSW or FLAT');
  const algorithm = choose(['FLAT', 'HNSW'], words, 'vector similarity algorithm');
  const expected = words.integer('vector similarity number of parameters');
  if (expected % 2 === 1) {
    throw new ReplyError(
      `Bad number of arguments for vector similarity index: got ${expected} but expected even number as algorithm parameters (should be submitted as named arguments)`,
    );
  }
  const vector = new VectorSettings(algorithm);
  const given = new Set<string>();
  for (let read = 0; read < expected; read += 2) {
    const word = words.text(new ReplyError(`Expected ${expected} parameters but got ${read}`));
    const name = word.toUpperCase();
    if (!Object.hasOwn(OPTIONS[algorithm], name)) throw badArguments(`algorithm ${algorithm}`, word);
    OPTIONS[algorithm][name](vector, words, name);
    given.add(name);
  }
  const missing = MANDATORY.find((name) => !given.has(name));
  if (missing) {
    throw new ReplyError(
      `Missing mandatory parameter: cannot create ${algorithm} index without specifying ${missing} argument`,
    );
  }
  if (!given.has('INITIAL_CAP')) vector.initialCapacity = vector.blockSize;
  return vector;
}
