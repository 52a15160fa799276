import { SYNTAX_ERROR } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import type { KeyEvent } from '../../../store/events';
import { SortedSetEvent } from '../events';

export interface End {
  /** The plain command that pops from this end. */
  readonly command: string;
  readonly adjective: string;
  readonly isHigh: boolean;
  readonly event: KeyEvent;
}

export const MIN: End = {
  command: 'ZPOPMIN',
  adjective: 'lowest',
  isHigh: false,
  event: SortedSetEvent.Zpopmin,
};
export const MAX: End = {
  command: 'ZPOPMAX',
  adjective: 'highest',
  isHigh: true,
  event: SortedSetEvent.Zpopmax,
};

export function readEnd(args: Args, index: number): End {
  if (args.is(index, 'MIN')) return MIN;
  if (args.is(index, 'MAX')) return MAX;
  throw SYNTAX_ERROR;
}
