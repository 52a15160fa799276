import * as security from '../../features/acl/settings';
import * as embedding from '../../features/clock/settings';
import * as cluster from '../../features/cluster/settings';
import * as expiry from '../../features/expiry-stream/settings';
import * as memory from '../../features/memory/settings';
import * as introspection from '../../features/monitoring/settings';
import * as persistence from '../../features/persistence/settings';
import * as replication from '../../features/replication/settings';
import * as scripting from '../../features/scripting/settings';
import * as network from '../../platform/network/settings';
import * as general from '../../platform/process/settings';
import * as hash from '../../types/hash/settings';
import * as hyperloglog from '../../types/hyperloglog/settings';
import * as list from '../../types/list/settings';
import * as set from '../../types/set/settings';
import * as stream from '../../types/stream/settings';
import * as zset from '../../types/zset/settings';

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
