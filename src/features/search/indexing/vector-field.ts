import type { Slice } from '../../../base/bytes/slice';
import { createHash } from '../../../base/crypto';
import type { Memory } from '../../../memory/memory';
import { VectorIndex } from '../../../vectors/vector-index';
import type { Field, VectorSettings } from '../schema/definition';
import type { Column } from '../storage/column';
import type { Ids } from '../storage/ids';
import { Account, type SlotMap, type SlotWalk, WORD_BYTES } from '../storage/slots';
import type { FieldIndex } from './field-index';
import type { Source } from './source';

const DIGEST_WORDS = 4;

function digestOf(blobs: readonly Slice[]): number[] {
  const hash = createHash('sha256');
  for (const blob of blobs) hash.update(blob.view());
  const digest = hash.digest();
  return Array.from({ length: DIGEST_WORDS }, (_, word) => digest.readInt32LE(word * WORD_BYTES));
}

export class VectorField implements FieldIndex {
  readonly account: Account;
  readonly vectors: VectorIndex;
  /** Linking a vector into a graph is slow, so a write that leaves it as it was must be told from one that does not. */
  private readonly digests: Column | undefined;

  constructor(
    private readonly field: Field,
    memory: Memory,
    docs: Ids,
  ) {
    const { algorithm, elementType, metric, dimensions, links, buildEffort } = field.vector as VectorSettings;
    const hnsw = algorithm === 'HNSW' ? { m: links, efConstruction: buildEffort } : undefined;
    this.account = new Account(memory);
    this.vectors = new VectorIndex(memory, { type: elementType, metric, dimensions, hnsw });
    this.digests = hnsw && docs.addColumn(this.account, DIGEST_WORDS);
  }

  set(doc: number, source: Source): boolean {
    const { vectors, digests } = this;
    const blobs = source.vectors(this.field);
    const digest = digests && blobs && digestOf(blobs);
    if (vectors.has(doc) && digest?.every((bits, word) => bits === digests?.get(doc, word))) return true;
    vectors.remove(doc);
    for (const blob of blobs ?? []) vectors.add(doc, blob);
    digest?.forEach((bits, word) => void digests?.set(doc, word, bits));
    return blobs !== undefined;
  }

  remove(doc: number): void {
    this.vectors.remove(doc);
  }

  *walk(map: SlotMap): SlotWalk {
    const { vectors } = this;
    for (let cursor = vectors.visitSlots(0, map); cursor !== 0; cursor = vectors.visitSlots(cursor, map))
      yield;
  }
}
