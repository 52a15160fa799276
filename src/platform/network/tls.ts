import { readdirSync, readFileSync } from 'node:fs';
import type { Socket, TcpNetConnectOpts } from 'node:net';
import { join } from 'node:path';
import type { Server, TLSSocket, TlsOptions } from 'node:tls';
import { toByteString } from '../../base/bytes/byte-string';
import { StartupError } from '../../base/errors';
import { describeSystemError } from '../../engine/settings/lines';
import { SettingError } from '../../engine/settings/setting';
import type { Host } from './host';
import { peerOf } from './peer';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** Takes accepted sockets through the TLS handshake. Setting any `tls-` setting reads the files again. */
export class TlsAcceptor {
  /** Sockets that are not clients yet, by their two addresses. */
  readonly handshaking = new Map<string, Socket>();
  /** It never listens: sockets are handed to it. */
  private server: Server;
  private readAtMs = 0;

  constructor(
    private readonly engine: Host,
    private readonly onSecure: (socket: TLSSocket) => void,
    /** Whatever `tls-auth-clients` says. */
    private readonly demandsCertificate = false,
  ) {
    try {
      this.server = this.createServer();
    } catch (error) {
      throw new StartupError(`Cannot set up TLS: ${(error as Error).message}`);
    }
    let isWatching = false;
    for (const name of engine.config.table.names.filter((it) => it.startsWith('tls-'))) {
      engine.config.follow(name, () => isWatching && this.reconfigure());
    }
    isWatching = true;
  }

  accept(socket: Socket): void {
    const ends = endsOf(socket);
    this.handshaking.set(ends, socket);
    socket.once('close', () => this.handshaking.get(ends) === socket && this.handshaking.delete(ends));
    this.reloadIfOld();
    this.server.emit('connection', socket);
  }

  /** Files that cannot be used, as when only one of them has been renewed yet, leave the old ones in force. */
  private reloadIfOld(): void {
    const { config, clock } = this.engine;
    const intervalMs = config.get('tls-auto-reload-interval') * 1000;
    try {
      if (intervalMs > 0 && clock.elapsedMs() - this.readAtMs >= intervalMs) this.reconfigure();
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
    }
  }

  private reconfigure(): void {
    try {
      this.server = this.createServer();
    } catch (error) {
      this.engine.log.warn(`Cannot set up TLS: ${(error as Error).message}`);
      throw new SettingError('Unable to update TLS configuration. Check server logs.');
    }
  }

  private createServer(): Server {
    this.readAtMs = this.engine.clock.elapsedMs();
    // Not imported, since loading it takes longer than starting a server.
    const tls = process.getBuiltinModule('node:tls');
    const options = optionsOf(this.engine.config, tls.DEFAULT_CIPHERS, this.demandsCertificate);
    const server = tls.createServer(options, (socket) => {
      this.handshaking.delete(endsOf(socket));
      // Where a certificate is optional, one that is shown must still be good.
      if (socket.getPeerX509Certificate() && !socket.authorized) socket.destroy();
      else this.onSecure(socket);
    });
    return server.on('tlsClientError', (error, socket) => {
      this.engine.log.debug(`A TLS handshake failed: ${error.message}`);
      socket.destroy();
    });
  }
}

/** The users that the peer's verified certificate may stand for, as byte strings. */
export function certifiedNames(config: Host['config'], socket: TLSSocket): string[] {
  const field = config.get('tls-auth-clients-user');
  if (field === 'off' || !socket.authorized) return [];
  const { subject, subjectaltname = '' } = socket.getPeerCertificate();
  if (field === 'CN') return [subject?.CN ?? []].flat().slice(0, 1).map(toByteString);
  // Node writes a name with a comma or any other odd character as a JSON string, with that character escaped.
  const uris = subjectaltname
    .split(', ')
    .flatMap((name) => (name.startsWith('URI:') ? name.slice('URI:'.length) : []));
  return uris.map((uri) => (uri.startsWith('"') ? JSON.parse(uri) : uri));
}

function endsOf(socket: Socket): string {
  const { address, localAddress } = peerOf(socket);
  return `${address} ${localAddress}`;
}

/** To another server. As in Redis, its certificate must come from a listed authority, whatever its name. */
export function connectSecurely(config: Host['config'], target: TcpNetConnectOpts): TLSSocket {
  const tls = process.getBuiltinModule('node:tls');
  const { ca, cert, key, passphrase, ciphers, ecdhCurve, minVersion, maxVersion } = optionsOf(
    config,
    tls.DEFAULT_CIPHERS,
  );
  if (authorityFiles(config).length === 0)
    throw new Error('tls-replication needs tls-ca-cert-file or tls-ca-cert-dir');
  const identity = config.get('tls-client-cert-file')
    ? {
        cert: readPem(config.locate(config.get('tls-client-cert-file'))),
        key: readPem(config.locate(config.get('tls-client-key-file'))),
        passphrase: config.get('tls-client-key-file-pass') || undefined,
      }
    : { cert, key, passphrase };
  const checks = { ca, rejectUnauthorized: true, checkServerIdentity: () => undefined };
  return tls.connect({ ...target, ...identity, ...checks, ciphers, ecdhCurve, minVersion, maxVersion });
}

function optionsOf(config: Host['config'], defaultCiphers: string, demandsCertificate = false): TlsOptions {
  const read = (path: string): Buffer | undefined => (path ? readPem(config.locate(path)) : undefined);
  const [cert, key] = [read(config.get('tls-cert-file')), read(config.get('tls-key-file'))];
  if (!cert || !key) throw new Error('tls-cert-file and tls-key-file are both needed');
  const clientCertificates = demandsCertificate ? 'yes' : config.get('tls-auth-clients');
  const ca = authorityFiles(config).map(readPem);
  // With none, Node would trust every public authority.
  if (clientCertificates !== 'no' && !ca.some((pem) => pem.includes('CERTIFICATE-----'))) {
    const when = demandsCertificate ? 'for tls-cluster' : 'unless tls-auth-clients is no';
    throw new Error(`tls-ca-cert-file or tls-ca-cert-dir must give a certificate, ${when}`);
  }
  const defaults = (isTls13: boolean): string =>
    defaultCiphers
      .split(':')
      .filter((cipher) => cipher.startsWith('TLS_') === isTls13)
      .join(':');
  const versions = config.get('tls-protocols');
  return {
    cert,
    key,
    ca,
    passphrase: config.get('tls-key-file-pass') || undefined,
    dhparam: read(config.get('tls-dh-params-file')),
    requestCert: clientCertificates !== 'no',
    rejectUnauthorized: clientCertificates === 'yes',
    minVersion: versions.at(0) ?? 'TLSv1.2',
    maxVersion: versions.at(-1) ?? 'TLSv1.3',
    ciphers: `${config.get('tls-ciphersuites') || defaults(true)}:${config.get('tls-ciphers') || defaults(false)}`,
    ecdhCurve: config.get('tls-groups') || undefined,
    honorCipherOrder: config.get('tls-prefer-server-ciphers'),
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
  };
}

function authorityFiles(config: Host['config']): string[] {
  const [file, folder] = [config.get('tls-ca-cert-file'), config.get('tls-ca-cert-dir')];
  // As in OpenSSL, only the files that are named by their subject's hash count.
  const names = folder ? readdirSync(config.locate(folder)).filter((it) => /^[\da-f]{8}\.\d+$/.test(it)) : [];
  return [...(file ? [file] : []), ...names.map((name) => join(folder, name))].map((it) => config.locate(it));
}

function readPem(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Error(`${path}: ${describeSystemError(error)}`);
  }
}
