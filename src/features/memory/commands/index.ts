export * from './doctor';
export * from './usage';
