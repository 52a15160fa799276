// Uses each part that loads on first use, and the libraries that those load in turn.

const assert = require('node:assert');

const CALLS = [
  ['JSON.SET doc:1 $ {"name":"Smith","does":"running"}', 'OK'],
  ['FT.CREATE people ON JSON SCHEMA $.name AS name TEXT PHONETIC dm:en $.does AS does TEXT', 'OK'],
  ['FT.SEARCH people @does:runs NOCONTENT', '1,doc:1'],
  ['FT.SEARCH people @name:smyth NOCONTENT', '1,doc:1'],
  ['BF.ADD seen ann', '1'],
  ['TS.ADD heat 5 21.5', '5'],
  ['VADD films VALUES 2 1 0 alien', '1'],
  ['VSIM films VALUES 2 1 1', 'alien'],
];

exports.useModules = async (server) => {
  for (const [line, reply] of CALLS) assert.equal(String(await server.call(...line.split(' '))), reply);
};
