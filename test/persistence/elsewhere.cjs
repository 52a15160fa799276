// Preloaded into a server, so that it seems to run on a machine of its own.

const fs = require('node:fs');
const os = require('node:os');

const { readFileSync } = fs;
const name = `machine-${process.pid}`;
fs.readFileSync = (path, ...rest) => (String(path).endsWith('/boot_id') ? name : readFileSync(path, ...rest));
os.hostname = () => name;
