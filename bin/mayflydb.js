#!/usr/bin/env node
// What stands here cannot wait for the bundle to load.

// SIGUSR1 would open Node's inspector, through which any local user can run code in this process.
process.on('SIGUSR1', () => {});
// The arguments may hold passwords, and `ps` shows them to every user.
process.title = 'mayflydb';

const nodeFlags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
if (process.features.inspector && !/--inspect(-brk|-wait)?(=|\s|$)/.test(nodeFlags)) {
  // A SIGUSR1 that came while Node was starting opens it at once, and again from the event loop.
  const inspector = require('node:inspector');
  inspector.close();
  setImmediate(inspector.close);
}

require('../dist/cli.js');
