import * as bloom from './bloom/handlers';
import { BLOOM } from './bloom/type';
import * as countMin from './count-min/handlers';
import { COUNT_MIN } from './count-min/type';
import * as cuckoo from './cuckoo/handlers';
import { CUCKOO } from './cuckoo/type';
import type { Defaults } from './settings';
import * as tDigestQueries from './t-digest/queries';
import { T_DIGEST } from './t-digest/type';
import * as tDigestWrites from './t-digest/writes';
import * as topK from './top-k/handlers';
import { TOP_K } from './top-k/type';

export const types = [BLOOM, CUCKOO, COUNT_MIN, TOP_K, T_DIGEST];

export const handlers = { ...bloom, ...cuckoo, ...countMin, ...topK, ...tDigestWrites, ...tDigestQueries };

export const create = ({ config }: { readonly config: Defaults }): Defaults => config;
