import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseDouble } from '../../../base/numbers/double';
import type { Hash } from '../../../types/hash/hash';
import { HASH } from '../../../types/hash/type';
import type { Value } from '../expressions/value';
import { type Field, FieldType } from '../schema/definition';
import { foldCase } from '../text/letters';
import { KEY_PROPERTY, remembering, type Source, type SourceKind } from './source';

export function hashSources(fields: ReadonlyMap<string, Field>): SourceKind {
  const nameOf = remembering(Slice.of);
  return { typeCode: HASH.code, open: (entry) => new HashSource(HASH.open(entry), fields, nameOf) };
}

class HashSource implements Source {
  constructor(
    private readonly hash: Hash,
    private readonly fields: ReadonlyMap<string, Field>,
    private readonly nameOf: (path: string) => Slice,
  ) {}

  texts({ path }: Field): Slice[] | undefined {
    const value = this.bytesAt(path);
    return value && [value];
  }

  numbers({ path }: Field): number[] | undefined {
    const value = this.bytesAt(path);
    if (!value) return undefined;
    const number = parseDouble(value);
    if (Number.isNaN(number)) throw new ReplyError(`Invalid numeric value: '${value}'`);
    return [number];
  }

  vectors({ path, vector }: Field): Slice[] | undefined {
    const value = this.bytesAt(path);
    if (value && value.length !== vector?.bytes)
      throw new ReplyError(
        `Could not add vector with blob size ${value.length} (expected size ${vector?.bytes})`,
      );
    return value && [value];
  }

  at(path: string): string | undefined {
    return (this.bytesAt(path) ?? (path === KEY_PROPERTY ? this.hash.entry.key : undefined))?.toString();
  }

  load(name: string): Value | undefined {
    const field = this.fields.get(name);
    return field?.type === FieldType.Numeric ? this.numbers(field)?.[0] : this.at(field?.path ?? name);
  }

  loadAll(_dialect: number, visit: (name: string, value: Value) => void): void {
    this.hash.forEach((name, value) => void visit(name.toString(), value.toString()));
  }

  sortValue(field: Field): Value | undefined {
    const value = this.load(field.name);
    return typeof value === 'string' && field.isSortable && !field.isUnnormalized ? foldCase(value) : value;
  }

  private bytesAt(path: string): Slice | undefined {
    return this.hash.get(this.nameOf(path));
  }
}
