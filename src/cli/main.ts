import { Command } from 'commander';
import { pino } from 'pino';
import { StartupError } from '../base/errors';
import { MAYFLY_VERSION } from '../base/version';
import { Config, ConfigError, settingNames, settingOf } from '../config/config';
import { Server } from '../server';

async function serve(program: Command): Promise<void> {
  const config = new Config();
  const names = settingNames();
  for (const [i, option] of program.options.slice(1).entries()) {
    const value: string[] | undefined = program.getOptionValue(option.attributeName());
    if (value) config.update([[names[i], value.join(' ')]]);
  }
  const server = new Server({ config, log: pino() });
  await server.start();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close());
}

const program = new Command('mayflydb').version(MAYFLY_VERSION);
for (const name of settingNames()) program.option(`--${name} <value...>`, settingOf(name).summary);
serve(program.parse()).catch((error: unknown) => {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  program.error(`mayflydb: ${error.message}`);
});
