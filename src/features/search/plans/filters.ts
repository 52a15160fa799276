import { Slice } from '../../../base/bytes/slice';
import { formatGeneral } from '../../../base/numbers/printf';
import { once } from '../../../base/once';
import { coverOf } from '../../../types/geo/cover';
import { decodeScore } from '../../../types/geo/geohash';
import { Circle, OUTSIDE } from '../../../types/geo/shapes';
import type { DocSet } from '../indexing/doc-set';
import type { Documents } from '../indexing/documents';
import type { NumberIndex } from '../indexing/number-index';
import type { ShapeIndex } from '../indexing/shape-index';
import { METRES_PER_UNIT } from '../query/circles';
import type { Radius } from '../query/nodes';
import { type Relation, relates } from '../shapes/relations';
import { type Docs, gallop, keepDocs, toDocs } from '../storage/doc-lists';
import { NO_ID } from '../storage/names';
import { type Interval, isWithin } from '../storage/number-rows';
import type { Filter } from './leaves';
import type { Context } from './plan';

export function listFilter(type: string, docs: Docs): Filter {
  return { type, kind: 'none', estimate: docs.length, list: () => docs };
}

export function allFilter({ ids }: Documents): Filter {
  return { type: 'WILDCARD', kind: 'all', estimate: ids.size, list: () => ids.list(), has: () => true };
}

export function keysFilter(documents: Documents, keys: readonly string[]): Filter {
  const ids = Int32Array.from(keys, (key) => documents.find(Slice.of(key))).filter((doc) => doc !== NO_ID);
  return listFilter('ID-LIST', toDocs(ids, documents.ids.end));
}

export function missingFilter(set: DocSet): Filter {
  return {
    type: 'MISSING',
    kind: 'none',
    estimate: set.size,
    list: () => set.list(),
    has: (doc) => set.has(doc),
  };
}

export function rangeFilter(index: NumberIndex, interval: Interval): Filter {
  const estimate = index.estimate([interval]);
  const isInside = (number: number): boolean => isWithin(number, interval);
  return {
    type: 'NUMERIC',
    kind: 'number',
    estimate,
    get details() {
      return { Term: `${formatGeneral(interval.min)} - ${formatGeneral(interval.max)}` };
    },
    list: () => index.find([interval], estimate),
    has: (doc) => index.some(doc, isInside),
  };
}

export function radiusFilter(index: NumberIndex, circle: Radius): Filter {
  const shape = new Circle(circle.radius, METRES_PER_UNIT[circle.unit]);
  const gauge = shape.around(circle);
  const { starts, span } = coverOf(circle, shape);
  const cells = starts.map((min) => ({ min, max: min + span, excludesMax: true }));
  const estimate = index.estimate(cells);
  const isInside = (geohash: number): boolean => gauge(decodeScore(geohash)) !== OUTSIDE;
  const has = (doc: number): boolean => index.some(doc, isInside);
  return {
    type: 'GEO',
    kind: 'number',
    estimate,
    list: () => keepDocs(index.find(cells, estimate), has),
    has,
  };
}

/** Shapes are read from the documents themselves, and only for those whose boxes meet the query's. */
export function shapeFilter(context: Context, shapes: ShapeIndex, relation: Relation, text: string): Filter {
  const { index, budget } = context;
  const { documents } = index.contents;
  const shape = shapes.parse(text, 'querying geoshape index');
  const near = shapes.near(shape);
  const has = (doc: number): boolean => {
    if (near[gallop(near, 0, doc)] !== doc) return relation === 'DISJOINT' && shapes.has(doc);
    budget.check();
    const source = index.source(documents.keyOf(doc));
    return source !== undefined && relates(shapes.shapeOf(source), relation, shape);
  };
  const isWide = relation === 'DISJOINT';
  return {
    type: 'GEOSHAPE',
    kind: 'none',
    estimate: isWide ? documents.size : near.length,
    list: once(() => keepDocs(isWide ? documents.ids.list() : near, has)),
    has,
  };
}
