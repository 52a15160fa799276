export * from './about';
export * from './info';
