import { keyEvent } from '../../../src/store/events';
import { ModuleWriter } from '../../../src/store/rdb/module-records';
import { Format } from '../../../src/store/rdb/versions';
import { MODULE_TYPE } from './record';

const ADDED = keyEvent('tally.add', 'd');

class Tally {
  encoding = 'raw';
  isSpent = false;

  constructor(entry) {
    this.entry = entry;
  }

  get total() {
    return this.entry.block.getFloat64(this.entry.valueStart);
  }

  set total(total) {
    this.entry.block.setFloat64(this.entry.valueStart, total);
  }
}

const TALLY = {
  code: 100,
  name: 'tally',
  emptyBytes: Float64Array.BYTES_PER_ELEMENT,
  open: (entry) => new Tally(entry),
  digest: (tally, digest) => digest.mix(String(tally.total)),
  codec: {
    forms: [{ type: MODULE_TYPE, format: Format.Mayfly, holds: 'a tally' }],
    write: (out, tally) => void new ModuleWriter(out).double(tally.total),
    readers: {},
    moduleReaders: {
      *[MODULE_TYPE.name](input, tally) {
        tally.total = input.double();
        yield;
      },
    },
  },
};

export const types = [TALLY];

export const create = ({ config }) => ({ config, adds: 0, unit: undefined });

export function resetStats(state) {
  state.adds = 0;
}

export const handlers = {
  add({ db, reply }, args, state) {
    const tally = db.writeOrCreate(args.key(1), TALLY);
    tally.total += state.config.get('tally-step');
    state.adds++;
    db.changed(args.key(1), ADDED);
    reply.integer(tally.total);
  },
  get: ({ db, reply }, args) => reply.integer(db.read(args.key(1), TALLY)?.total ?? 0),
  setUnit({ reply }, args, state) {
    state.unit = args.text(2);
    reply.ok();
  },
};
