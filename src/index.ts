export { MAYFLY_VERSION } from './base/version';
