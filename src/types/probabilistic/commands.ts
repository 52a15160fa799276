// What is known of the commands before their code is loaded.

export * from './bloom/commands';
export * from './count-min/commands';
export * from './cuckoo/commands';
export * from './t-digest/commands';
export * from './top-k/commands';
