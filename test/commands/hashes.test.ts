import { cases, error } from '../support/cases';

cases('hashes', {
  'HSETEX wants a count, and as many pairs': [
    ['HSETEX h EX 10 FNX FIELDS', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS 1 f', error('wrong number of arguments')],
    ['HSETEX h EX 10 FIELDS x f v', error('invalid number of fields')],
    ['EXISTS h', 0],
  ],
});
