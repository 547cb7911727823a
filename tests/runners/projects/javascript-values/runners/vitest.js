import { it, vi } from 'vitest';

export { it };
export const together = (tests) => Object.entries(tests).forEach(([name, body]) => it.concurrent(name, body));
export const fakeClock = () => (vi.useFakeTimers(), vi.useRealTimers);
