// A node is stale after any edit. A place names it by the way from the root, and so lasts.

import { unquoted } from '../text/strings';
import type { JsonNode } from './node';

const NUMBER = /^\+?\d+$/;

export class Place {
  readonly depth: number;
  /** An index, or the text of a name. */
  readonly step: number | string;
  private knownRank: number | string | undefined = undefined;

  constructor(
    readonly parent: Place | undefined,
    /** What was there when the editor had made `edits` edits. */
    readonly node: JsonNode,
    readonly edits: number,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
    this.step = node.parent?.isObject ? node.nameText.toString() : node.position;
  }

  /** What siblings are ordered by. */
  get rank(): number | string {
    if (typeof this.step === 'number') return this.step;
    if (this.knownRank === undefined) {
      const name = unquoted(this.step);
      this.knownRank = NUMBER.test(name) ? Number(name) : name;
    }
    return this.knownRank;
  }
}

/** For nodes of a document that has not been edited yet. */
export function placesOf(nodes: readonly JsonNode[]): Place[] {
  const known = nodes.length > 1 ? new Map<JsonNode, Place>() : undefined;
  const placeOf = (node: JsonNode): Place => new Place(node.parent && parentPlace(node.parent), node, 0);
  const parentPlace = (node: JsonNode): Place => {
    const place = known?.get(node) ?? placeOf(node);
    known?.set(node, place);
    return place;
  };
  return nodes.map(placeOf);
}

function compareSiblings(a: Place, b: Place): number {
  if (a.step === b.step) return 0;
  const [x, y] = [a.rank, b.rank];
  if (typeof x !== typeof y) return typeof x === 'string' ? -1 : 1;
  if (x === y) return a.step < b.step ? -1 : 1;
  return x < y === (typeof x === 'string') ? -1 : 1;
}

function ancestorAt(place: Place, depth: number): Place {
  let ancestor = place;
  while (ancestor.depth > depth) ancestor = ancestor.parent as Place;
  return ancestor;
}

/** By where their ways part, or 0 if they never do. */
function compareWays(a: Place, b: Place): number {
  let order = 0;
  for (let x = ancestorAt(a, b.depth), y = ancestorAt(b, a.depth); x !== y && x.parent && y.parent; ) {
    order = compareSiblings(x, y) || order;
    x = x.parent;
    y = y.parent;
  }
  return order;
}

/**
 * Redis's order for edits that move values: children before their parents, names in rising order, then indexes and
 * names that are numbers in falling order. No edit then moves a place that is still to come.
 */
export function compareForEditing(a: Place, b: Place): number {
  return compareWays(a, b) || b.depth - a.depth;
}

/** In the order for editing, less those that lie inside another. */
export function outermost(places: readonly Place[]): Place[] {
  if (places.length === 1) return [...places];
  const kept: Place[] = [];
  for (const place of places.toSorted(compareForEditing).reverse()) {
    const last = kept.at(-1);
    if (!last || last.depth >= place.depth || compareWays(last, place) !== 0) kept.push(place);
  }
  return kept.reverse();
}

/** Of places that are in order. */
export function withoutRepeats(places: readonly Place[]): Place[] {
  return places.filter((place, i) => i === 0 || compareForEditing(places[i - 1], place) !== 0);
}
