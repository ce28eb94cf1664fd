const { TestEnvironment } = require('jest-environment-node');

/**
 * Provides `onCleanup`. Hooks could not do it: those of a set-up file run before a test file's own `afterAll`,
 * which still needs its servers.
 */
module.exports = class extends TestEnvironment {
  #scopes = [[]];

  async setup() {
    await super.setup();
    this.global.onCleanup = (cleanup) => this.#scopes.at(-1).push(cleanup);
  }

  async handleTestEvent({ name }) {
    if (name === 'run_describe_start' || name === 'test_started') this.#scopes.push([]);
    if (name === 'run_describe_finish' || name === 'test_done' || name === 'run_finish') {
      for (const cleanup of this.#scopes.pop().reverse()) await cleanup();
    }
  }
};
