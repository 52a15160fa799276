import type { Context, Host, Offers } from './context';
import { SERIES } from './type';

export * as handlers from './handlers';

export const types = [SERIES];

export const create = ({ config, registry }: Host, offers: Offers): Context => ({
  config,
  registry,
  ...offers,
});
