import { it, jest } from '@jest/globals';

export { it };
export const together = (tests) => Object.entries(tests).forEach(([name, body]) => it.concurrent(name, body));
export const fakeClock = () => (jest.useFakeTimers(), jest.useRealTimers);
