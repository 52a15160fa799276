export const MODULE_TYPE = { name: 'mayflyTly', version: 1 };
