import type { Slice } from '../../base/slice';
import { copyDense, emptyDense, mergeDense, raiseDense, readDense, tallyDense } from './dense';
import { emptyHistogram, estimate } from './estimate';
import { forEachRun } from './sparse';

/** The highest value of each register among some HyperLogLogs. */
export class Union {
  /** Whether any of them was dense. */
  hasDense = false;
  private isEmpty = true;
  private readonly bytes = emptyDense();

  addDense(source: Slice): void {
    if (this.isEmpty) copyDense(source, this.bytes);
    else mergeDense(source, this.bytes);
    this.isEmpty = false;
    this.hasDense = true;
  }

  addSparse(source: Slice): void {
    forEachRun(source, (first, length, value) => {
      if (value === 0) return;
      for (let i = first; i < first + length; i++) raiseDense(this.bytes, i, value);
    });
    this.isEmpty = false;
  }

  at(register: number): number {
    return readDense(this.bytes, register);
  }

  estimate(): number {
    const histogram = emptyHistogram();
    tallyDense(this.bytes, histogram);
    return estimate(histogram);
  }

  /** Overwrites the registers of a dense value. */
  copyTo(target: Slice): void {
    copyDense(this.bytes, target);
  }
}
