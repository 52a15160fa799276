import type { Config } from '../../engine/settings/config';
import { integer, SettingError, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

const MAX_SPARSE_ELEMENTS = 256;

const sliceSize = integer({
  summary: 'How many indexes ARINFO counts as one slice, in arrays made from then on. A power of two.',
  default: 4096,
  min: 256,
  max: 65_536,
});

export const settings = {
  'array-slice-size': {
    ...sliceSize,
    parse(text: string, current: number): number {
      const size = sliceSize.parse(text, current);
      if (size & (size - 1)) throw new SettingError('array-slice-size must be a power of two');
      return size;
    },
  },
  'array-sparse-kmax': integer({
    summary: 'The most elements in a slice that ARINFO counts as sparse.',
    default: 10,
    max: MAX_SPARSE_ELEMENTS,
  }),
  'array-sparse-kmin': integer({
    summary: 'No effect, but it must be below `array-sparse-kmax` unless that is 0.',
    default: 5,
    max: MAX_SPARSE_ELEMENTS,
  }),
};

export type Limits = ValuesOf<typeof settings>;

export function limitsOf({ limits }: Storage): Limits {
  return limits as Limits;
}

export function keepSparseBoundsApart(config: Config<Limits>): void {
  const refuseOverlap = (reason: string) => (): void => {
    const most = config.get('array-sparse-kmax');
    if (most > 0 && most <= config.get('array-sparse-kmin')) throw new SettingError(reason);
  };
  config.follow(
    'array-sparse-kmax',
    refuseOverlap('array-sparse-kmax must be greater than array-sparse-kmin when non-zero'),
  );
  config.follow('array-sparse-kmin', refuseOverlap('array-sparse-kmin must be less than array-sparse-kmax'));
}
