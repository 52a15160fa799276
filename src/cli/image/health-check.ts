// The image's health check is a shell script, which cannot work out the settings. So the server leaves word of how
// to reach it: options for redis-cli, a word on each line, with no secret among them.

import { toByteString } from '../../base/bytes/byte-string';
import type { Log } from '../../base/log';
import { describeSystemError, writeLines } from '../../engine/settings/lines';
import { reachableHost } from '../../platform/network/peer';
import type { ServerConfig } from '../../server';

/** Set only in the container image. */
const { MAYFLY_ADDRESS_FILE: PATH } = process.env;

export function guideHealthCheck(config: ServerConfig, log: Log): void {
  const update = (): void => leaveWord(clientOptions(config), log);
  if (!PATH) return;
  config.committed.add((name) => /^(port|bind|tls-.*)$/.test(name) && update());
  update();
}

/** No options mean "not yet", whatever answers meanwhile. */
export function holdHealthCheck(log: Log): void {
  leaveWord([], log);
}

function leaveWord(options: readonly string[], log: Log): void {
  try {
    if (PATH) writeLines(PATH, options.map(toByteString));
  } catch (error) {
    log.warn(`Cannot write ${PATH} for the health check: ${describeSystemError(error)}`);
  }
}

function clientOptions(config: ServerConfig): string[] {
  const [port, tlsPort, socket] = [config.get('port'), config.get('tls-port'), config.get('unixsocket')];
  const addresses = config.get('bind');
  const host = reachableHost(addresses.find((it) => !it.startsWith('-')) ?? addresses[0]?.slice(1) ?? '*');
  if (port !== 0) return ['-h', host, '-p', String(port)];
  if (socket) return ['-s', config.locate(socket)];
  const prefix = config.get('tls-client-cert-file') ? 'tls-client' : 'tls';
  const [cert, key] = [config.get(`${prefix}-cert-file`), config.get(`${prefix}-key-file`)];
  const identity =
    config.get('tls-auth-clients') === 'yes'
      ? ['--cert', config.locate(cert), '--key', config.locate(key)]
      : [];
  return ['-h', host, '-p', String(tlsPort), '--tls', '--insecure', ...identity];
}
