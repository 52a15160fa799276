import type { Slice } from '../../base/bytes/slice';
import { copyDense, emptyDense, mergeDense, raiseDense, readDense, tallyDense } from './dense';
import { emptyHistogram, estimate } from './estimate';
import { REGISTERS } from './format';
import { forEachRun } from './sparse';

/** The highest value of each register among some HyperLogLogs. */
export class Union {
  /** Whether any of them was dense. */
  hasDense = false;
  private readonly bytes = emptyDense();
  /** The registers that sparse values have raised from 0: while there is no dense one, no others need a look. */
  private readonly raised: number[] = [];

  addDense(source: Slice): void {
    if (this.hasDense || this.raised.length > 0) mergeDense(source, this.bytes);
    else copyDense(source, this.bytes);
    this.hasDense = true;
  }

  addSparse(source: Slice): void {
    forEachRun(source, (first, length, value) => {
      if (value === 0) return;
      for (let register = first; register < first + length; register++) {
        if (this.at(register) === 0) this.raised.push(register);
        raiseDense(this.bytes, register, value);
      }
    });
  }

  at(register: number): number {
    return readDense(this.bytes, register);
  }

  /** The registers above 0, in order, of a union that has no dense value. */
  sparseRegisters(): Uint16Array {
    return new Uint16Array(this.raised).sort();
  }

  estimate(): number {
    const histogram = emptyHistogram();
    if (this.hasDense) {
      tallyDense(this.bytes, histogram);
    } else {
      histogram[0] = REGISTERS - this.raised.length;
      for (const register of this.raised) histogram[this.at(register)]++;
    }
    return estimate(histogram);
  }

  /** Overwrites the registers of a dense value. */
  copyTo(target: Slice): void {
    copyDense(this.bytes, target);
  }
}
