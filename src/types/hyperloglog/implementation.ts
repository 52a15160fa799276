export * as handlers from './handlers';
