const { availableParallelism } = require('node:os');

const ESM_ONLY_PACKAGES = ['jose'];

/** @type {import('jest').Config} */
module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.(ts|js)$': '@swc/jest' },
  transformIgnorePatterns: [`/node_modules/(?!(${ESM_ONLY_PACKAGES.join('|')})/)`, '<rootDir>/dist/'],
  // TypeScript sources import each other by the name of their output.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1.ts'] },
  globalSetup: '<rootDir>/test/support/jest/setup.cjs',
  globalTeardown: '<rootDir>/test/support/jest/teardown.cjs',
  testEnvironment: '<rootDir>/test/support/jest/environment.cjs',
  testTimeout: 60_000,
  // Half of the cores are left to the servers and processes that the tests start.
  maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
};
