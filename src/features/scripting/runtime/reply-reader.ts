import { type Block, EMPTY_BLOCK } from '../../../base/bytes/block';
import { parseDoubleText } from '../../../base/numbers/double';
import type { Machine } from '../../../lua/machine';
import { LuaTable, nils } from '../../../lua/table';
import type { Value } from '../../../lua/values';
import { Marker } from '../../../resp/writer';
import { failedCall } from './errors';
import { MAX_SHARED_BYTES, readString, readText, reserveElements } from './text';

const CR = 0x0d;
const CRLF_BYTES = 2;
const MINUS = 0x2d;
const ZERO = 0x30;
const EXACT_DIGITS = 15;
const MIN_SHARED_BYTES = 64;
const FORMAT_CHARS = 3;
const LONG_ARRAY = 8192;

/** Turns the reply to a script's call, as the server's own writer encoded it, into a Lua value. */
export class ReplyReader {
  private block: Block = EMPTY_BLOCK;
  private at = 0;
  /** All of a reply that holds several strings, unless it is long. */
  private whole: string | undefined = undefined;

  constructor(private readonly machine: Machine) {}

  read(block: Block, length: number): Value {
    const isWorthSharing =
      length > MIN_SHARED_BYTES && length <= MAX_SHARED_BYTES && block.getUint8(0) !== Marker.Bulk;
    this.whole = isWorthSharing ? readText(block, 0, length) : undefined;
    this.block = block;
    this.at = 0;
    try {
      return this.value();
    } finally {
      this.block = EMPTY_BLOCK;
    }
  }

  private value(): Value {
    const marker: Marker = this.block.getUint8(this.at++);
    switch (marker) {
      case Marker.Integer:
        return this.integer();
      case Marker.Bulk:
        return this.bulk();
      case Marker.Array:
        return this.array();
      case Marker.Simple:
        return LuaTable.with('ok', this.line());
      case Marker.Error:
        return failedCall(this.line());
      default:
        return this.resp3Value(marker);
    }
  }

  private resp3Value(marker: Marker): Value {
    switch (marker) {
      case Marker.Map:
        return LuaTable.with(
          'map',
          this.table(() => this.value()),
        );
      case Marker.Set:
        return LuaTable.with(
          'set',
          this.table(() => true),
        );
      case Marker.Double:
        return LuaTable.with('double', parseDoubleText(this.line()));
      case Marker.Boolean:
        return this.line() === 't';
      case Marker.BigNumber:
        return LuaTable.with('big_number', this.line());
      case Marker.Verbatim: {
        const text = this.bulk() as string;
        const fields = { string: text.slice(FORMAT_CHARS + 1), format: text.slice(0, FORMAT_CHARS) };
        return LuaTable.with('verbatim_string', LuaTable.of(fields));
      }
      case Marker.Attribute:
        this.table(() => this.value());
        return this.value();
      case Marker.Push:
        return this.array();
      default:
        this.line();
        return undefined;
    }
  }

  private integer(): number {
    const { block, at: start } = this;
    const isNegative = block.getUint8(start) === MINUS;
    let at = isNegative ? start + 1 : start;
    let value = 0;
    for (let byte = block.getUint8(at); byte !== CR; byte = block.getUint8(++at))
      value = value * 10 + (byte - ZERO);
    if (at - start > EXACT_DIGITS) return Number(this.line());
    this.at = at + CRLF_BYTES;
    return isNegative ? -value : value;
  }

  private bulk(): string | false {
    const length = this.integer();
    return length >= 0 && this.text(length);
  }

  private line(): string {
    let end = this.at;
    while (this.block.getUint8(end) !== CR) end++;
    return this.text(end - this.at);
  }

  private text(length: number): string {
    const text =
      this.whole?.slice(this.at, this.at + length) ?? readString(this.machine, this.block, this.at, length);
    this.at += length + CRLF_BYTES;
    return text;
  }

  private array(): LuaTable | false {
    const count = this.integer();
    if (count < 0) return false;
    reserveElements(this.machine, count);
    const items: Value[] = count < LONG_ARRAY ? new Array(count) : nils(count);
    for (let i = 0; i < count; i++) items[i] = this.value();
    return new LuaTable(items);
  }

  private table(valueOfKey: () => Value): LuaTable {
    const table = new LuaTable();
    const count = this.integer();
    reserveElements(this.machine, count * 2);
    for (let left = count; left > 0; left--) table.set(this.value() ?? false, valueOfKey(), this.machine);
    return table;
  }
}
