export { hash64 } from './hash64';
export { type Hash128, hash128 } from './hash128';
export { ZERO } from './mixing';
