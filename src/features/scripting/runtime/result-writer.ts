import type { Stats } from '../../../engine/dispatch/stats';
import { untilNul } from '../../../lua/library/arguments';
import type { Machine } from '../../../lua/machine';
import { truncateToInt64 } from '../../../lua/numbers';
import { LuaTable } from '../../../lua/table';
import { isTruthy, type Value } from '../../../lua/values';
import type { Protocol, ReplyWriter } from '../../../resp/writer';
import { ALREADY_COUNTED, NO_MEMORY, trimLineBreaks } from './errors';
import { reserveLine } from './text';

const MAX_DEPTH = 2000;
/** Tables can hold each other, so a small script can ask for a reply of any size. */
const BYTES_PER_CHECK = 1024 * 1024;
const FORMAT_CHARS = 3;

/** Writes what a script returned as a reply. */
export class ResultWriter {
  hasWrittenError = false;
  private readonly start: number;
  private checkAt: number;

  constructor(
    private readonly reply: ReplyWriter,
    /** The script's own, which decides what a boolean becomes. */
    private readonly protocol: Protocol,
    private readonly stats: Stats,
    private readonly machine: Machine,
    private readonly maxBytes: number,
  ) {
    this.start = reply.length;
    this.checkAt = reply.length + BYTES_PER_CHECK;
  }

  write(value: Value, depth = 0): void {
    const { reply } = this;
    if (reply.length > this.checkAt) {
      this.checkAt = reply.length + BYTES_PER_CHECK;
      if (reply.length - this.start > this.maxBytes) throw NO_MEMORY;
      this.machine.reserve(BYTES_PER_CHECK);
    }
    if (typeof value === 'string') reply.text(value);
    else if (typeof value === 'number') reply.integer((value | 0) === value ? value | 0 : wholePart(value));
    else if (value instanceof LuaTable) this.table(value, depth + 1);
    else if (typeof value === 'boolean' && this.protocol === 3) reply.boolean(value);
    else if (value === true) reply.integer(1);
    else reply.nil();
  }

  error(message: string, source?: LuaTable): void {
    if (!isTruthy(source?.get(ALREADY_COUNTED))) this.stats.countError(message);
    this.hasWrittenError = true;
    this.reply.error(message);
  }

  private line(text: string): string {
    reserveLine(this.machine, text.length);
    return text;
  }

  private oneLine(text: string): string {
    return this.line(text).replace(/[\r\n]/g, ' ');
  }

  private table(table: LuaTable, depth: number): void {
    if (depth > MAX_DEPTH) return this.error('ERR reached lua stack limit');
    if (table.hasNodes && this.typed(table, depth)) return;
    let count = 0;
    while (table.get(count + 1) !== undefined) count++;
    this.reply.array(count);
    for (let i = 1; i <= count; i++) this.write(table.get(i), depth);
  }

  /** Writes a table that stands for a reply other than an array, and says whether this is one. */
  private typed(table: LuaTable, depth: number): boolean {
    const { reply } = this;
    const [error, status, double] = [table.get('err'), table.get('ok'), table.get('double')];
    if (typeof error === 'string') this.error(trimLineBreaks(untilNul(this.line(error))), table);
    else if (typeof status === 'string') reply.simple(this.oneLine(untilNul(status)));
    else if (typeof double === 'number') reply.double(double);
    else
      return this.text(table) || this.collection('map', table, depth) || this.collection('set', table, depth);
    return true;
  }

  private text(table: LuaTable): boolean {
    const digits = table.get('big_number');
    if (typeof digits === 'string') {
      this.reply.bigNumber(this.oneLine(digits));
      return true;
    }
    const verbatim = table.get('verbatim_string');
    if (!(verbatim instanceof LuaTable)) return false;
    const [format, text] = [verbatim.get('format'), verbatim.get('string')];
    if (typeof format !== 'string' || typeof text !== 'string') return false;
    this.machine.reserve(text.length);
    this.reply.verbatim(text, untilNul(format).slice(0, FORMAT_CHARS).padEnd(FORMAT_CHARS));
    return true;
  }

  private collection(kind: 'map' | 'set', holder: LuaTable, depth: number): boolean {
    const table = holder.get(kind);
    if (!(table instanceof LuaTable)) return false;
    let count = 0;
    for (let at = table.advance(0); at > 0; at = table.advance(at)) count++;
    this.reply[kind](count);
    for (let at = table.advance(0); at > 0; at = table.advance(at)) {
      this.write(table.keyAt(at), depth + 1);
      if (kind === 'map') this.write(table.valueAt(at), depth + 1);
    }
    return true;
  }
}

function wholePart(value: number): number | bigint {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? Math.trunc(value) || 0 : truncateToInt64(value);
}
