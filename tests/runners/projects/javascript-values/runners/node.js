import { describe, it, mock } from 'node:test';

export { it };
export const together = (tests) =>
  describe('together', { concurrency: true }, () => Object.entries(tests).forEach(([name, body]) => it(name, body)));
export const fakeClock = () => (mock.timers.enable(), () => mock.timers.reset());
