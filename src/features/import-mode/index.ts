import { ReplyError } from '../../base/errors';
import { subcommand } from '../../engine/command';
import { defineModule } from '../../engine/module';
import { OWN_STATE, readSwitch } from '../../engine/shared/administration';
import { type Host, ImportMode, settings } from './import-mode';

const NOT_IMPORTING = new ReplyError('ERR Server is not in import mode');

const clientImportSource = subcommand({
  syntax: 'CLIENT IMPORT-SOURCE <ON | OFF>',
  summary: 'In `import-mode`, lets the connection see and change keys that are due. From Valkey.',
  flags: OWN_STATE,
  run(client, args, mode: ImportMode) {
    if (!mode.isOn && !args.is(2, 'OFF')) throw NOT_IMPORTING;
    if (readSwitch(args, 2)) mode.sources.add(client);
    else mode.sources.delete(client);
    client.reply.ok();
  },
});

export const importMode = defineModule({
  name: 'import-mode',
  settings,
  create: (engine: Host) => new ImportMode(engine),
  commands: { clientImportSource },
  group: 'connection',
  categories: ['connection'],
  clientFlags: ({ sources }, client) => ({ I: sources.has(client) }),
});
