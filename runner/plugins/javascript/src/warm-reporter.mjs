// Runs in Vitest's own process, and has it compile a file again when `warm-vitest.cjs` says that the file has changed.

const CHANGED = 'crosstab changed ';

export default class {
  /** @type {any} */
  #vitest;

  /** @param {unknown} vitest */
  onInit(vitest) {
    this.#vitest = vitest;
  }

  /** @param {{ content: string }} log */
  onUserConsoleLog({ content }) {
    if (!content.startsWith(CHANGED)) return;
    const file = content.slice(CHANGED.length).replaceAll('\\', '/');
    if (this.#vitest.invalidateFile) this.#vitest.invalidateFile(file);
    // Before version 3.
    else for (const { server } of this.#vitest.projects) server.moduleGraph.onFileChange(file);
  }
}
