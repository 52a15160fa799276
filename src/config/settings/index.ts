import * as hash from '../../types/hash/settings';
import * as hyperloglog from '../../types/hyperloglog/settings';
import * as list from '../../types/list/settings';
import * as set from '../../types/set/settings';
import * as stream from '../../types/stream/settings';
import * as zset from '../../types/zset/settings';
import * as cluster from './cluster';
import * as embedding from './embedding';
import * as expiry from './expiry';
import * as general from './general';
import * as introspection from './introspection';
import * as memory from './memory';
import * as network from './network';
import * as persistence from './persistence';
import * as replication from './replication';
import * as scripting from './scripting';
import * as security from './security';

export const TYPE_SETTINGS = {
  ...hash.settings,
  ...set.settings,
  ...zset.settings,
  ...list.settings,
  ...stream.settings,
  ...hyperloglog.settings,
};

/** Every setting, under the name that redis.conf gives it. */
export const SETTINGS = {
  ...general.settings,
  ...network.settings,
  ...security.settings,
  ...expiry.settings,
  ...TYPE_SETTINGS,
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

/** Those that `Storage.limits` has. */
export const LIMIT_NAMES = [...Object.keys(TYPE_SETTINGS), 'proto-max-bulk-len'] as SettingName[];
