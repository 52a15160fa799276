import * as assignment from './handlers/assignment';
import * as debug from './handlers/debug';
import * as membership from './handlers/membership';
import * as reports from './handlers/reports';

export { Control } from './control';

export const handlers = { ...reports, ...membership, ...assignment, ...debug };
