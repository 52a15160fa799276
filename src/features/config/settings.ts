import { directive, oneOf, SettingError } from '../../engine/settings/setting';
import { WHO } from '../../engine/shared/administration';

/** What Redis 8's own config files and images load. */
const BUILT_IN_FILES = ['redisbloom.so', 'redisearch.so', 'rejson.so', 'redistimeseries.so'];

function checkModule([path = '', ...options]: readonly string[]): void {
  if (!BUILT_IN_FILES.includes(path.slice(path.lastIndexOf('/') + 1)))
    throw new SettingError(`no module can be loaded; ${BUILT_IN_FILES.join(', ')} are built in`);
  if (options.length > 0)
    throw new SettingError(
      "give a module's options as settings, such as search-timeout or ts-retention-policy",
    );
}

export const settings = {
  'enable-protected-configs': oneOf(WHO, {
    summary: 'Who may change the settings that name files.',
    default: 'no',
    access: 'fixed',
  }),
  loadmodule: directive(
    `Has no effect for the modules that are built in: ${BUILT_IN_FILES.join(', ')}, in any folder and without options. Any other is refused.`,
    checkModule,
  ),
};
