import * as places from './handlers/places';
import * as search from './handlers/search';

export const handlers = { ...places, ...search };
