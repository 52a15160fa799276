import type { Slice } from '../base/bytes/slice';
import type { Hasher } from './hasher';

interface Node<Value> {
  readonly name: Slice;
  value: Value;
  next: Node<Value> | undefined;
}

/** A map from names (keys, channels) to JS values that is searched with a slice, without making a string. */
export class NameMap<Value> {
  size = 0;
  private readonly chains = new Map<number, Node<Value>>();

  constructor(private readonly hasher: Hasher) {}

  get(name: Slice): Value | undefined {
    return this.size === 0 ? undefined : this.find(name)?.value;
  }

  /** Keeps a copy of the name, and returns it. */
  set(name: Slice, value: Value): Slice {
    let node = this.find(name);
    if (node) {
      node.value = value;
    } else {
      const hash = this.hasher.of(name);
      node = { name: name.copy(), value, next: this.chains.get(hash) };
      this.chains.set(hash, node);
      this.size++;
    }
    return node.name;
  }

  delete(name: Slice): boolean {
    const node = this.find(name);
    if (!node) return false;
    const hash = this.hasher.of(name);
    let before = this.chains.get(hash) as Node<Value>;
    if (before !== node) {
      while (before.next !== node) before = before.next as Node<Value>;
      before.next = node.next;
    } else if (node.next) this.chains.set(hash, node.next);
    else this.chains.delete(hash);
    this.size--;
    return true;
  }

  *[Symbol.iterator](): IterableIterator<[Slice, Value]> {
    for (const first of this.chains.values()) {
      for (let node: Node<Value> | undefined = first; node; node = node.next) yield [node.name, node.value];
    }
  }

  private find(name: Slice): Node<Value> | undefined {
    let node = this.chains.get(this.hasher.of(name));
    while (node && !node.name.equals(name)) node = node.next;
    return node;
  }
}
