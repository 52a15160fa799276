import {
  bytes,
  custom,
  integer,
  oneOf,
  portNumber,
  type Setting,
  SettingError,
  text,
  yesNo,
} from '../../engine/settings/setting';

// What may stand in a line of nodes.conf, and so is taken from settings and packets. Each may be empty.
/** A name passes too: one node of its own may announce one, and so does Redis before 8.6. */
export const IP_PATTERN = /^[\w.:%-]*$/;
export const HOSTNAME_PATTERN = /^[\da-z.-]{0,255}$/i;
export const HUMAN_NAME_PATTERN = /^[\w./`\u0080-\uffff-]*$/;

export const NOT_AN_IP = 'Cluster announce IP must be a valid IPv4 or IPv6 address';
const HOSTNAME_LIMIT = 256;

function name(summary: string, refusalOf: (value: string) => string | false): Setting<string> {
  return custom({
    summary,
    default: '',
    parse(value) {
      const refusal = refusalOf(value);
      if (refusal) throw new SettingError(refusal);
      return value;
    },
    format: (value) => value,
  });
}

function announcedPort(summary: string): Setting<number> {
  return portNumber({ summary, default: 0 });
}

export const settings = {
  'cluster-enabled': yesNo({
    summary: 'Makes the server a node of a Redis Cluster.',
    default: false,
    access: 'fixed',
  }),
  'cluster-single-node': yesNo({
    summary:
      'With `cluster-enabled`, the node is the whole cluster: it has every slot, and no bus or file. `startServer` turns it on.',
    default: false,
    access: 'fixed',
  }),
  'cluster-config-file': text({
    summary: 'The file in `dir` where the node keeps its ID and its view of the cluster.',
    default: 'nodes.conf',
    access: 'fixed',
  }),
  'cluster-config-save-behavior': oneOf(['sync', 'best-effort'], {
    summary:
      'While that file cannot be written, the node is silent on the bus, or with `best-effort` only stays out of elections.',
    default: 'sync',
  }),
  'cluster-port': portNumber({
    summary: "The bus's port; 0 for 10,000 above the clients', or for a free one if `port` is 0.",
    default: 0,
    access: 'fixed',
  }),
  'tls-cluster': yesNo({
    summary: 'Whether the bus uses TLS, with a certificate at both ends.',
    default: false,
    access: 'fixed',
  }),
  'cluster-node-timeout': integer({
    summary: 'Milliseconds without an answer after which a node is suspected of having failed.',
    default: 15_000,
  }),
  'cluster-ping-interval': integer({
    summary: 'The most milliseconds between pings to a node; 0 for half of `cluster-node-timeout`.',
    default: 0,
    isHidden: true,
  }),
  'cluster-link-sendbuf-limit': bytes({
    summary: 'The unsent bytes at which a link of the bus is dropped and made again; 0 for 1 GiB.',
    default: 0,
  }),
  'cluster-require-full-coverage': yesNo({
    summary: 'Whether the whole cluster is down while any slot is not served.',
    default: true,
  }),
  'cluster-replica-no-failover': yesNo({
    summary: 'Keeps this replica from replacing its primary, except by CLUSTER FAILOVER.',
    default: false,
    aliases: ['cluster-slave-no-failover'],
  }),
  'cluster-replica-validity-factor': integer({
    summary:
      'A replica that has not heard from its primary for this many node timeouts does not replace it; 0 for no limit.',
    default: 10,
    max: 2 ** 31 - 1,
    aliases: ['cluster-slave-validity-factor'],
  }),
  'cluster-manual-failover-timeout': integer({
    summary: 'Milliseconds after which a CLUSTER FAILOVER is given up.',
    default: 5000,
    min: 1,
  }),
  'cluster-allow-replica-migration': yesNo({
    summary:
      'Lets a spare replica move to a primary that has none, and a shard that loses its last slot follow the taker.',
    default: true,
  }),
  'cluster-migration-barrier': integer({
    summary: 'How many working replicas a primary must be left with for another to move away.',
    default: 1,
    max: 2 ** 31 - 1,
  }),
  'cluster-blacklist-ttl': integer({
    summary: 'Seconds for which gossip cannot bring back a node after CLUSTER FORGET.',
    default: 60,
  }),
  'cluster-announce-ip': name(
    'The address to give clients and other nodes, in place of the one that they reached.',
    (value) => !IP_PATTERN.test(value) && NOT_AN_IP,
  ),
  'cluster-announce-port': announcedPort('The port to give clients and other nodes; 0 for `port`.'),
  'cluster-announce-tls-port': announcedPort('The same for `tls-port`.'),
  'cluster-announce-bus-port': announcedPort("The same for the bus's port."),
  'cluster-announce-hostname': name("The node's hostname, for clients.", (value) =>
    value.length >= HOSTNAME_LIMIT
      ? `Hostnames must be less than ${HOSTNAME_LIMIT} characters`
      : !HOSTNAME_PATTERN.test(value) &&
        'Hostnames may only contain alphanumeric characters, hyphens or dots',
  ),
  'cluster-announce-human-nodename': name(
    "The node's name in the logs of the others.",
    (value) => !HUMAN_NAME_PATTERN.test(value) && 'Announced human node name contained invalid character',
  ),
  'cluster-preferred-endpoint-type': oneOf(['ip', 'hostname', 'unknown-endpoint'], {
    summary: 'What redirections and CLUSTER SLOTS name a node by.',
    default: 'ip',
  }),
};
