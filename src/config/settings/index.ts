import * as cluster from './cluster';
import * as embedding from './embedding';
import * as encodings from './encodings';
import * as expiry from './expiry';
import * as general from './general';
import * as introspection from './introspection';
import * as memory from './memory';
import * as network from './network';
import * as persistence from './persistence';
import * as replication from './replication';
import * as scripting from './scripting';
import * as security from './security';

/** Every setting, under the name that redis.conf gives it. */
export const SETTINGS = {
  ...general.settings,
  ...network.settings,
  ...security.settings,
  ...expiry.settings,
  ...encodings.settings,
  ...memory.settings,
  ...persistence.settings,
  ...replication.settings,
  ...cluster.settings,
  ...scripting.settings,
  ...introspection.settings,
  ...embedding.settings,
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { [Name in SettingName]: (typeof SETTINGS)[Name]['default'] };
