// A `require` of a source file is how a lazy module's code is loaded. These plugins give it its meaning.

import { basename, dirname } from 'node:path';

const REQUIRE = /\brequire\('(\.[^']+)'\)/g;
const SOURCE = { id: /[\\/]src[\\/].*\.ts$/, code: "require('." };

/** Rolldown's helpers, which hold no state. */
const RUNTIME = 'rolldown-runtime.js';

/**
 * For the bundles: the file, with all that only it uses, becomes a part that is not read until then.
 *
 * A part is a function of the main chunk's exports. If it required that chunk itself, it would get a second copy
 * of every class once a test had reset Jest's modules.
 */
export function splitLazyParts(mainName) {
  const mainChunk = `${mainName}.js`;
  const emitted = [];
  return {
    name: 'split-lazy-parts',
    transform: {
      filter: SOURCE,
      async handler(code, importer) {
        for (const [call, path] of code.matchAll(REQUIRE)) {
          const { id } = await this.resolve(path, importer);
          const part = this.emitFile({ type: 'chunk', id, name: basename(dirname(importer)) });
          code = code.replace(call, `LAZY_PART(${emitted.push(part) - 1})`);
        }
        return code;
      },
    },
    renderChunk(code, { fileName }, _options, { chunks }) {
      const parts = new Set(emitted.map((part) => this.getFileName(part)));
      // Parts may share a chunk of their own.
      for (const part of parts) {
        for (const used of chunks[part].imports) {
          if (used in chunks && used !== mainChunk && used !== RUNTIME) parts.add(used);
        }
      }
      let linked = code.replace(
        /LAZY_PART\((\d+)\)/g,
        (_, i) => `require("./${this.getFileName(emitted[i])}")`,
      );
      const main = parts.has(fileName) ? 'mainExports' : 'exports';
      for (const part of parts) linked = linked.replaceAll(`require("./${part}")`, `$&(${main})`);
      return parts.has(fileName) ? asFunction(linked, mainName) : linked;
    },
  };
}

/** What the part imports becomes constants: the exports are getters, which would slow every use. */
function asFunction(code, mainName) {
  const names = new Set();
  const body = code
    .replace(`const require_${mainName} = require("./${mainName}.js");`, '')
    .replace(new RegExp(`\\brequire_${mainName}\\.([\\w$]+)`, 'g'), (_, name) => {
      names.add(name);
      return `main$${name}`;
    });
  const imports = [...names].map((name) => `const main$${name} = mainExports.${name};`).join('\n');
  return `module.exports = (function (mainExports) {\n"use strict";\nconst exports = {};\n${imports}\n${body}\nreturn exports;\n});`;
}

/** For tests of the source, where `require` cannot read TypeScript: the file is imported beforehand. */
export function importLazyParts() {
  return {
    name: 'import-lazy-parts',
    transform: {
      filter: SOURCE,
      handler(code) {
        const imports = [];
        const body = code.replace(REQUIRE, (_, path) => {
          const name = `lazyPart${imports.length}`;
          imports.push(`import * as ${name} from '${path}';`);
          return name;
        });
        return { code: `${imports.join('')}${body}`, map: null };
      },
    },
    enforce: 'pre',
  };
}
