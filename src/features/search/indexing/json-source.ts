import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import {
  DOCUMENT,
  type JsonNode,
  Kind,
  type Path,
  select,
  serialize,
  serializeList,
} from '../../../types/json/reading';
import { blobOf } from '../../../vectors/elements';
import { JsonValue, type PlainValue, type Value, ValueMap } from '../expressions/value';
import { type Field, FieldType, type VectorSettings } from '../schema/definition';
import { compileFieldPath } from '../schema/paths';
import { KEY_PROPERTY, LISTING_DIALECT, remembering, type Source, type SourceKind } from './source';

const ROOT = '$';

const NOT_TEXTS = new ReplyError('TEXT/TAG fields can only contain strings or nulls');
const NOT_NUMBERS = new ReplyError('NUMERIC fields can only contain numeric or nulls');
const NOT_VECTORS = new ReplyError('VECTOR fields can only contain arrays of numbers, or nulls');

/** What a value of each kind is refused with, where it is all that a field's path finds. */
const MISFITS: Readonly<Partial<Record<Kind, string>>> = {
  [Kind.String]: 'String type can represent only TEXT, TAG, GEO or GEOMETRY field',
  [Kind.Integer]: 'Numeric type can represent only NUMERIC field',
  [Kind.Float]: 'Numeric type can represent only NUMERIC field',
  [Kind.Boolean]: 'Boolean type can be represent only TAG field',
  [Kind.Array]: 'Array type cannot represent GEOMETRY field',
  [Kind.Object]: 'Object type can represent only GEOMETRY fields',
};

function misfit({ kind }: JsonNode): ReplyError {
  return new ReplyError(`Invalid JSON type: ${MISFITS[kind]}`);
}

function compileIfValid(text: string): Path | null {
  try {
    return compileFieldPath(text);
  } catch (error) {
    if (error instanceof ReplyError) return null;
    throw error;
  }
}

export function jsonSources(fields: ReadonlyMap<string, Field>): SourceKind {
  const pathOf = remembering(compileIfValid);
  return {
    typeCode: DOCUMENT.code,
    open: (entry) => new JsonSource(entry.key, DOCUMENT.open(entry).root, fields, pathOf),
  };
}

function isNumber({ kind }: JsonNode): boolean {
  return kind === Kind.Integer || kind === Kind.Float;
}

function withoutNulls(nodes: readonly JsonNode[]): JsonNode[] {
  return nodes.filter(({ kind }) => kind !== Kind.Null);
}

/** An array or an object stays JSON. */
function flatValue(node: JsonNode): PlainValue {
  if (node.kind === Kind.String) return node.string.toString();
  if (node.kind === Kind.Null) return null;
  if (node.kind === Kind.Boolean) return Number(node.boolean);
  return isNumber(node) ? node.number : serialize(node);
}

function expandedValue(node: JsonNode): PlainValue {
  if (node.kind === Kind.Array) return node.children().map(expandedValue);
  if (node.kind !== Kind.Object) return flatValue(node);
  return new ValueMap(node.children().map((member) => [member.name, expandedValue(member)]));
}

/** It can be expanded only while the nodes are good. */
function listedValue(nodes: readonly JsonNode[]): JsonValue {
  const [head] = nodes[0].kind === Kind.Array ? nodes[0].children() : nodes;
  const text = serializeList(nodes);
  const isWhole = head === nodes[0] && head.kind === Kind.Object && nodes.length === 1;
  const first = isWhole ? text.slice(1, -1) : head ? flatValue(head) : null;
  return new JsonValue(first, text, () => nodes.map(expandedValue));
}

class JsonSource implements Source {
  constructor(
    private readonly key: Slice,
    private readonly root: JsonNode,
    private readonly fields: ReadonlyMap<string, Field>,
    private readonly pathOf: (text: string) => Path | null,
  ) {}

  texts({ path, type }: Field): Slice[] | undefined {
    const nodes = this.select(path);
    if (nodes.length === 1 && nodes[0].kind === Kind.Boolean && type === FieldType.Tag)
      return [Slice.of(String(nodes[0].boolean))];
    if (type === FieldType.Shape && nodes.length > 0 && (nodes.length > 1 || nodes[0].kind === Kind.Array))
      throw new ReplyError(`Invalid JSON type: ${MISFITS[Kind.Array]}`);
    return this.items(nodes, ({ kind }) => kind === Kind.String, NOT_TEXTS)?.map(({ string }) => string);
  }

  numbers({ path }: Field): number[] | undefined {
    return this.items(this.select(path), isNumber, NOT_NUMBERS)?.map(({ number }) => number);
  }

  vectors({ path, vector }: Field): Slice[] | undefined {
    const nodes = this.select(path);
    if (nodes.length === 0) return undefined;
    const { dimensions, elementType, isMultiple } = vector as VectorSettings;
    let arrays = withoutNulls(nodes);
    if (arrays.some(({ kind }) => kind !== Kind.Array))
      throw nodes.length > 1 ? NOT_VECTORS : misfit(nodes[0]);
    if (isMultiple && nodes.length === 1 && arrays[0] && !arrays[0].numbers())
      arrays = withoutNulls(arrays[0].children());
    return arrays.map((array) => {
      const numbers = array.kind === Kind.Array && array.numbers();
      if (!numbers || (elementType.endsWith('INT8') && !numbers.every(Number.isInteger))) throw NOT_VECTORS;
      if (numbers.length !== dimensions)
        throw new ReplyError(`Invalid vector length. Expected ${dimensions}, got ${numbers.length}`);
      return blobOf(elementType, numbers);
    });
  }

  at(path: string): Value | undefined {
    const [node] = this.select(path);
    return node && flatValue(node);
  }

  load(name: string, dialect: number): Value | undefined {
    const path = this.fields.get(name)?.path ?? name;
    if (!path.startsWith(ROOT)) return path === KEY_PROPERTY ? this.key.toString() : undefined;
    if (dialect < LISTING_DIALECT) return this.at(path);
    const nodes = this.select(path);
    return nodes.length > 0 ? listedValue(nodes) : undefined;
  }

  loadAll(dialect: number, visit: (name: string, value: Value) => void): void {
    visit(ROOT, this.load(ROOT, dialect) as Value);
  }

  sortValue(field: Field, dialect: number): Value | undefined {
    if (!field.isSortable) return this.load(field.name, dialect);
    const nodes = this.select(field.path);
    if (nodes.length === 0) return undefined;
    const [head] = nodes;
    if (nodes.length === 1 && head.kind !== Kind.Array)
      return head.kind === Kind.Boolean ? String(head.boolean) : (flatValue(head) ?? undefined);
    const value = listedValue(nodes);
    if (value.first === null) return undefined;
    return dialect < LISTING_DIALECT ? value.first : value;
  }

  private select(text: string): JsonNode[] {
    const path = this.pathOf(text);
    return path ? select(this.root, path) : [];
  }

  /** One value, an array's elements, or several values. Nulls are left out. */
  private items(
    nodes: JsonNode[],
    fits: (node: JsonNode) => boolean,
    error: ReplyError,
  ): JsonNode[] | undefined {
    if (nodes.length === 0) return undefined;
    if (nodes.length === 1 && fits(nodes[0])) return nodes;
    const isArray = nodes.length === 1 && nodes[0].kind === Kind.Array;
    const items = withoutNulls(isArray ? nodes[0].children() : nodes);
    if (!items.every(fits)) throw isArray || nodes.length > 1 ? error : misfit(nodes[0]);
    return items;
  }
}
