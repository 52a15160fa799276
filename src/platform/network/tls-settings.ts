import {
  custom,
  integer,
  oneOf,
  portNumber,
  type Setting,
  SettingError,
  text,
  yesNo,
} from '../../engine/settings/setting';

const TLS_VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'] as const;

type TlsVersion = (typeof TLS_VERSIONS)[number];

const optional = (summary: string): Setting<string> => text({ summary, default: '' });

function parseTlsVersions(value: string): TlsVersion[] {
  const given = value.toLowerCase().split(' ').filter(Boolean);
  const versions = TLS_VERSIONS.filter((it) => given.includes(it.toLowerCase()));
  if (versions.length < new Set(given).size) {
    throw new SettingError(`argument(s) must be one of the following: ${TLS_VERSIONS.join(', ')}`);
  }
  if (!TLS_VERSIONS.join().includes(versions.join()))
    throw new SettingError('the versions must leave no gap');
  return versions;
}

export const TLS_SETTINGS = {
  'tls-port': portNumber({
    summary: 'The port for TLS; 0 for none.',
    default: 0,
    access: 'fixed',
  }),
  'tls-cert-file': optional("The server's certificate chain, in PEM."),
  'tls-key-file': optional("The server's private key, in PEM."),
  'tls-key-file-pass': text({ summary: "The key's passphrase.", default: '', secret: true }),
  'tls-ca-cert-file': optional("The authorities that clients' certificates are checked against."),
  'tls-ca-cert-dir': optional('A folder of such authorities.'),
  'tls-auth-clients': oneOf(['no', 'yes', 'optional'], {
    summary: 'Whether a client must show a certificate.',
    default: 'yes',
  }),
  'tls-auth-clients-user': oneOf(['CN', 'URI', 'off'], {
    summary: "Logs a client in as the user that its certificate's common name, or one of its URIs, names.",
    default: 'off',
  }),
  'tls-auto-reload-interval': integer({
    summary: 'Seconds after which a new connection has the certificate files read again; 0 for never.',
    default: 0,
  }),
  'tls-groups': optional("The groups for key exchange, in OpenSSL's notation; empty for Node's."),
  'tls-protocols': custom<readonly TlsVersion[]>({
    summary: 'The versions to accept; empty for "TLSv1.2 TLSv1.3".',
    default: [],
    multiWord: true,
    parse: parseTlsVersions,
    format: (versions) => versions.join(' '),
  }),
  'tls-ciphers': optional("The ciphers up to TLS 1.2, in OpenSSL's notation; empty for Node's."),
  'tls-ciphersuites': optional("The cipher suites of TLS 1.3; empty for Node's."),
  'tls-prefer-server-ciphers': yesNo({
    summary: "Whether the server's order of ciphers wins.",
    default: false,
  }),
  'tls-dh-params-file': optional('Diffie-Hellman parameters, for the DHE ciphers.'),
  'tls-client-cert-file': text({
    summary: 'The certificate that a replica shows its primary; empty for `tls-cert-file`.',
    default: '',
  }),
  'tls-client-key-file': text({ summary: "That certificate's private key.", default: '' }),
  'tls-client-key-file-pass': text({ summary: "That key's passphrase.", default: '', secret: true }),
};
