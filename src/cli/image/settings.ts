// The variables and mounted files that configure redis-stack's and Bitnami's images. Whoever swaps this image in
// for one of those must keep their password, TLS and data. The entry point has already chosen the data folder.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { toByteString } from '../../base/bytes/byte-string';
import { StartupError } from '../../base/errors';
import type { ServerConfig, SettingValues } from '../../server';
import { splitArguments } from '../config/flags';
import type { ConfigLoader } from '../config/loader';
import { isYes, type Variable, Variables, wordsOf } from './variables';

/** Settings, by the part of their variable's name that follows "REDIS_". */
type Table = Readonly<Record<string, keyof SettingValues>>;

const GENERAL: Table = {
  PASSWORD: 'requirepass',
  ACLFILE: 'aclfile',
  PORT_NUMBER: 'port',
};
const TLS: Table = {
  TLS_CERT_FILE: 'tls-cert-file',
  TLS_KEY_FILE: 'tls-key-file',
  TLS_KEY_FILE_PASS: 'tls-key-file-pass',
  TLS_CA_FILE: 'tls-ca-cert-file',
  TLS_DH_PARAMS_FILE: 'tls-dh-params-file',
  TLS_AUTH_CLIENTS: 'tls-auth-clients',
};
const REPLICATION: Table = { REPLICA_IP: 'replica-announce-ip', REPLICA_PORT: 'replica-announce-port' };
const DEFAULT_PORT = '6379';
const FLAVOURS = ['redis', 'valkey'];

export class ImageSettings {
  private readonly variables = new Variables(process.env);

  /** `root` is where the image's paths start. */
  constructor(
    private readonly root: string,
    private readonly config: ServerConfig,
    private readonly loader: ConfigLoader,
  ) {}

  /** Each source overrides those before it: variables, files, flags in variables, the command's flags. */
  load(argv: readonly string[]): void {
    const { loader, variables } = this;
    const { file, flags } = splitArguments(argv);
    this.copy(GENERAL);
    this.loadAccess();
    this.loadPersistence();
    this.loadTls();
    this.loadReplication();
    this.config.markInherited();
    this.loadMountedFiles();
    if (file !== undefined) loader.loadMainFile(file);
    for (const variable of [...variables.spellings('ARGS'), ...variables.spellings('EXTRA_FLAGS')]) {
      loader.loadFlags(wordsOf(variable), `${variable.name}: `);
    }
    loader.loadFlags(flags);
    this.refuseMissingPassword();
  }

  private loadAccess(): void {
    const remote = this.variables.find('ALLOW_REMOTE_CONNECTIONS');
    if (remote && !isYes(remote)) this.set(remote, 'bind', '127.0.0.1', '-::1');
    const disabled = this.variables.find('DISABLE_COMMANDS');
    if (!disabled) return;
    for (const command of disabled.value.split(/[\s,]+/).filter(Boolean)) {
      this.set(disabled, 'rename-command', command, '');
    }
  }

  private loadPersistence(): void {
    const { variables, config } = this;
    const [log, policy] = [variables.find('AOF_ENABLED'), variables.find('RDB_POLICY')];
    if (log ? isYes(log) : this.hasBitnamiData && !this.bitnamiFile) config.set('appendonly', true);
    if (policy) this.set(policy, 'save', ...wordsOf(policy).flatMap((point) => point.split('#')));
    else if (isYes(variables.find('RDB_POLICY_DISABLED'))) config.update([['save', '']]);
  }

  private loadTls(): void {
    const { variables, config } = this;
    const enabled = variables.find('TLS_ENABLED');
    if (!enabled || !isYes(enabled)) return;
    const port = variables.find('TLS_PORT_NUMBER') ?? variables.find('TLS_PORT');
    this.set(port ?? enabled, 'tls-port', port?.value ?? DEFAULT_PORT);
    if (config.get('tls-port') === config.get('port')) config.set('port', 0);
    this.copy(TLS);
    if (!variables.find('TLS_CA_FILE')) this.copy({ TLS_CA_DIR: 'tls-ca-cert-dir' });
  }

  private loadReplication(): void {
    const { variables, config } = this;
    const mode = variables.find('REPLICATION_MODE');
    if (!mode) return;
    this.copy(REPLICATION);
    if (config.get('tls-port') !== 0) config.set('tls-replication', true);
    // A primary that is demoted logs in to its successor with its own password.
    if (/^(master|primary)$/i.test(mode.value)) return this.copy({ PASSWORD: 'masterauth' });
    if (!/^(slave|replica)$/i.test(mode.value)) {
      throw new StartupError(`${mode.name} must be 'master' or 'replica'`);
    }
    const [sentinel, host] = [variables.find('SENTINEL_HOST'), variables.find('MASTER_HOST')];
    if (sentinel) throw new StartupError(`${sentinel.name} is not supported: give REDIS_MASTER_HOST instead`);
    if (!host)
      throw new StartupError(`${mode.name}: a replica needs REDIS_MASTER_HOST or VALKEY_PRIMARY_HOST`);
    this.set(host, 'replicaof', host.value, variables.find('MASTER_PORT_NUMBER')?.value ?? DEFAULT_PORT);
    this.copy({ MASTER_PASSWORD: 'masterauth' });
  }

  private loadMountedFiles(): void {
    const { loader, config } = this;
    const stackFile = join(this.root, 'redis-stack.conf');
    const overrides = this.variables.find('OVERRIDES_FILE')?.value ?? this.mounted(() => 'overrides.conf');
    if (existsSync(stackFile)) {
      // That image keeps the data in its own folder, whatever the file says.
      const folder = config.get('dir');
      loader.loadMainFile(stackFile);
      config.set('dir', folder);
    }
    for (const path of [this.bitnamiFile, overrides]) if (path) loader.loadFile(path);
    // Both images overrule this line, which would end the container.
    if (config.get('daemonize')) config.set('daemonize', false);
  }

  /** A password that is set but empty is most often a variable that Compose did not find. */
  private refuseMissingPassword(): void {
    const { variables, config } = this;
    const allowance = variables.named('ALLOW_EMPTY_PASSWORD');
    const [password] = variables.spellings('PASSWORD');
    const isGuarded = config.get('requirepass') || config.get('aclfile') || config.get('user').length > 0;
    if (isGuarded || isYes(allowance) || !(password || allowance?.value)) return;
    throw new StartupError(
      `There is no password: give one in ${password?.name ?? 'REDIS_PASSWORD'}, or set ALLOW_EMPTY_PASSWORD=yes`,
    );
  }

  /** There the log is on by default. redis-stack has DATA_DIR too, but only Bitnami needs a word on the password. */
  private get hasBitnamiData(): boolean {
    const { variables } = this;
    if (!variables.find('DATA_DIR')) return existsSync(join(this.root, 'bitnami'));
    return variables.find('PASSWORD') !== undefined || isYes(variables.named('ALLOW_EMPTY_PASSWORD'));
  }

  private get bitnamiFile(): string | undefined {
    return this.mounted((flavour) => `${flavour}.conf`);
  }

  private mounted(nameFor: (flavour: string) => string): string | undefined {
    const paths = FLAVOURS.map((it) => join(this.root, 'opt/bitnami', it, 'mounted-etc', nameFor(it)));
    return paths.find((path) => existsSync(path));
  }

  private copy(table: Table): void {
    for (const [suffix, name] of Object.entries(table)) {
      const variable = this.variables.find(suffix);
      if (variable) this.set(variable, name, variable.value);
    }
  }

  private set(source: Variable, name: keyof SettingValues, ...values: string[]): void {
    this.loader.loadLine([name, ...values.map(toByteString)], `${source.name}: `);
  }
}
