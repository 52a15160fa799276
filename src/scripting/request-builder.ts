import { Block, EMPTY_BLOCK, writeText } from '../base/block';
import { formatDouble } from '../base/double';
import { ReplyError } from '../base/errors';
import { writeInt64 } from '../base/int64';
import { Slice } from '../base/slice';
import type { Arguments } from '../lua/library/arguments';
import type { Machine } from '../lua/machine';
import { Args } from '../resp/args';

const NO_ARGUMENTS = new ReplyError('ERR Please specify at least one argument for this redis lib call');
const BAD_ARGUMENT = new ReplyError('ERR Lua redis lib command arguments must be strings or integers');
const KEPT_BYTES = 16 * 1024;
const KEPT_WORDS = 256;
const MAX_NUMBER_CHARS = 32;

/** Turns the arguments of `redis.call` into a request, which is good until the next. */
export class RequestBuilder {
  private readonly kept = Block.allocate(KEPT_BYTES);
  private readonly args = new Args();

  constructor(private readonly machine: Machine) {}

  build(values: Arguments): Args {
    if (values.length === 0) throw NO_ARGUMENTS;
    let size = 0;
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (typeof value === 'string') size += value.length;
      else if (typeof value === 'number') size += MAX_NUMBER_CHARS;
      else throw BAD_ARGUMENT;
    }
    if (size <= KEPT_BYTES && values.length <= KEPT_WORDS) return this.fill(this.args, this.kept, values);
    this.machine.reserve(size);
    return this.fill(new Args(), Block.allocate(size), values);
  }

  private fill(args: Args, block: Block, values: Arguments): Args {
    const { items } = args;
    while (items.length < values.length) items.push(new Slice(EMPTY_BLOCK, 0, 0));
    for (let i = 0, at = 0; i < values.length; i++) {
      const end = write(block, at, values[i] as string | number);
      items[i].point(block, at, end - at);
      at = end;
    }
    args.count = values.length;
    return args;
  }
}

/** A number keeps all of its precision, unlike in `tostring`. */
function write(block: Block, at: number, value: string | number): number {
  if (typeof value === 'number' && Number.isSafeInteger(value)) return writeInt64(block, at, value);
  const text = typeof value === 'string' ? value : formatDouble(value);
  writeText(block, at, text);
  return at + text.length;
}
