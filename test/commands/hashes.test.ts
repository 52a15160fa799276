import { cases, error } from '../support/cases';

cases('hashes', {
  'HSETEX misses its first pair before it reads their count': [
    ['HSETEX h EX 10 FNX FIELDS', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS x f', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS x f v', error('invalid number of fields')],
    ['EXISTS h', 0],
  ],
});
