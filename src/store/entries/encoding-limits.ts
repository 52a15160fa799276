import type { Config } from '../../config/config';

/** The settings that say how far a value may grow in each form, kept where they are quick to read. */
export class EncodingLimits {
  hashFields = 0;
  hashValueBytes = 0;
  setIntegers = 0;
  setMembers = 0;
  setMemberBytes = 0;
  sortedSetMembers = 0;
  sortedSetMemberBytes = 0;
  listSize = 0;
  streamNodeEntries = 0;
  streamNodeBytes = 0;
  sparseHyperLogLogBytes = 0;
  stringBytes = 0;

  constructor(config: Config) {
    const follow = (name: (typeof SOURCES)[keyof EncodingLimits], field: keyof EncodingLimits): void =>
      config.watch(name, (value) => {
        this[field] = value;
      });
    for (const [field, name] of Object.entries(SOURCES)) follow(name, field as keyof EncodingLimits);
  }
}

const SOURCES = {
  hashFields: 'hash-max-listpack-entries',
  hashValueBytes: 'hash-max-listpack-value',
  setIntegers: 'set-max-intset-entries',
  setMembers: 'set-max-listpack-entries',
  setMemberBytes: 'set-max-listpack-value',
  sortedSetMembers: 'zset-max-listpack-entries',
  sortedSetMemberBytes: 'zset-max-listpack-value',
  listSize: 'list-max-listpack-size',
  streamNodeEntries: 'stream-node-max-entries',
  streamNodeBytes: 'stream-node-max-bytes',
  sparseHyperLogLogBytes: 'hll-sparse-max-bytes',
  stringBytes: 'proto-max-bulk-len',
} as const;
