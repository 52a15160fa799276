import { Block, writeText } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { DOUBLE_ROOM_BYTES, writeDouble } from '../../../base/numbers/double-text';
import { writeInt64 } from '../../../base/numbers/int64';
import type { Arguments } from '../../../lua/library/arguments';
import type { Machine } from '../../../lua/machine';
import type { Value } from '../../../lua/values';
import { Args } from '../../../resp/args';
import { FIRST_KEY } from '../script';

const NO_ARGUMENTS = new ReplyError('ERR Please specify at least one argument for this redis lib call');
const BAD_ARGUMENT = new ReplyError('ERR Lua redis lib command arguments must be strings or integers');
const KEPT_BYTES = 16 * 1024;
const KEPT_WORDS = 256;
const MAX_LITERALS = 16;
/** Keys are told apart by this many low bits of their length. */
const LENGTH_MASK = 63;
/** A borrowed key can keep its block alive after the script. */
const MAX_LENDER_BYTES = 1024 * 1024;
const NO_KEYS: readonly string[] = [];

/** For each of a call's first arguments, its bytes if it is a literal. */
export type LiteralWords = readonly (Slice | undefined)[];

export function encodeLiterals(literals: Arguments): LiteralWords {
  const leading = literals.slice(0, MAX_LITERALS);
  const block = new Block(Buffer.allocUnsafe(roomForAll(leading.map((value) => value ?? ''))));
  let end = 0;
  return Array.from(leading, (value) => {
    if (value === undefined) return undefined;
    const start = end;
    end = write(block, start, value as string | number);
    return new Slice(block, start, end - start);
  });
}

/**
 * Turns the arguments of `redis.call` into a request, which is good until the next. Literals and the script's own
 * keys are bytes already, and are neither copied nor hashed again.
 */
export class RequestBuilder {
  private readonly kept = Block.allocate(KEPT_BYTES);
  private readonly keptWords = Array.from({ length: KEPT_WORDS }, Slice.empty);
  private readonly args = new Args([...this.keptWords]);
  private keys = NO_KEYS;
  private lender = this.args;
  /** A guess, which may be left from an earlier script. */
  private readonly keyByLength = new Uint8Array(LENGTH_MASK + 1);

  constructor(private readonly machine: Machine) {}

  /** `keys` are those of the request that runs the script, which must stay as it is until `forgetKeys`. */
  borrowKeys(request: Args, keys: readonly string[]): void {
    this.lender = request;
    this.keys = keys;
    for (let i = 0; i < keys.length; i++) this.keyByLength[keys[i].length & LENGTH_MASK] = i;
  }

  forgetKeys(): void {
    this.lender = this.args;
    this.keys = NO_KEYS;
  }

  build(values: Arguments, literals: LiteralWords): Args {
    if (values.length === 0) throw NO_ARGUMENTS;
    if (values.length > KEPT_WORDS) return this.buildLarge(values);
    const { args, kept } = this;
    const { items } = args;
    for (let i = 0, at = 0; i < values.length; i++) {
      const value = values[i];
      let word = (i < literals.length ? literals[i] : undefined) ?? this.borrowedKey(value);
      if (word === undefined) {
        if (at + roomFor(value) > KEPT_BYTES) return this.buildLarge(values);
        const end = write(kept, at, value as string | number);
        word = this.keptWords[i].point(kept, at, end - at);
        at = end;
      }
      items[i] = word;
    }
    args.count = values.length;
    return args;
  }

  private borrowedKey(value: Value): Slice | undefined {
    if (typeof value !== 'string') return undefined;
    const index = this.keyByLength[value.length & LENGTH_MASK];
    if (index >= this.keys.length) return undefined;
    const key = this.lender.items[FIRST_KEY + index];
    const isSame = key.length === value.length && this.keys[index] === value;
    return isSame && key.block.size <= MAX_LENDER_BYTES ? key : undefined;
  }

  private buildLarge(values: Arguments): Args {
    const size = roomForAll(values);
    this.machine.reserve(size);
    const block = Block.allocate(size);
    const words: Slice[] = [];
    for (let i = 0, at = 0; i < values.length; i++) {
      const end = write(block, at, values[i] as string | number);
      words.push(new Slice(block, at, end - at));
      at = end;
    }
    return new Args(words);
  }
}

/** Throws for a value that cannot be a word. */
function roomFor(value: Value): number {
  if (typeof value === 'string') return value.length;
  if (typeof value === 'number') return DOUBLE_ROOM_BYTES;
  throw BAD_ARGUMENT;
}

function roomForAll(values: Arguments): number {
  return values.reduce<number>((total, value) => total + roomFor(value), 0);
}

/** A number keeps all of its precision, unlike in `tostring`. */
function write(block: Block, at: number, value: string | number): number {
  if (typeof value === 'number')
    return (Number.isSafeInteger(value) ? writeInt64 : writeDouble)(block, at, value);
  writeText(block, at, value);
  return at + value.length;
}
