import { OUT_OF_MEMORY } from '../../src/base/errors';

/** Makes allocations fail where `fails` says so, but only inside `during`, which returns whether that stopped the work. */
export function failAllocations(memory, fails) {
  const allocate = memory.allocate.bind(memory);
  const shortage = {
    failures: 0,
    during(work) {
      memory.allocate = (bytes) => {
        if (fails()) throw OUT_OF_MEMORY;
        return allocate(bytes);
      };
      try {
        work();
        return false;
      } catch (error) {
        if (error !== OUT_OF_MEMORY) throw error;
        shortage.failures++;
        return true;
      } finally {
        memory.allocate = allocate;
      }
    },
  };
  return shortage;
}
