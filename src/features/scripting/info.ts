import type { Fields } from '../../engine/modules/declaration';
import { sizeFields } from '../../engine/shared/size-fields';
import type { Scripts } from './runtime/scripts';

/** Redis's figures for its Lua VMs stand for compiled code here, and the others for the sources. */
export function memoryFields(scripts: Scripts | undefined): Fields {
  const libraries = [...(scripts?.libraries.byName.values() ?? [])];
  const [evalCode, evalSource] = [scripts?.cache.codeBytes ?? 0, scripts?.cache.sourceBytes ?? 0];
  const functionCode = libraries.reduce((sum, { functions }) => sum + functions[0].libraryCodeBytes, 0);
  const functionSource = libraries.reduce((sum, { source }) => sum + source.length, 0);
  return {
    ...sizeFields('used_memory_lua', evalCode),
    used_memory_vm_eval: evalCode,
    used_memory_vm_functions: functionCode,
    ...sizeFields('used_memory_vm_total', evalCode + functionCode),
    used_memory_scripts_eval: evalSource,
    used_memory_functions: functionSource,
    ...sizeFields('used_memory_scripts', evalSource + functionSource),
  };
}
