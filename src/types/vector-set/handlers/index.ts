export { vadd } from './adding';
export { vrem, vsetattr } from './changing';
export { vrandmember, vrange } from './listing';
export { vcard, vdim, vemb, vgetattr, vinfo, vismember, vlinks } from './reading';
export { vsim } from './searching';
