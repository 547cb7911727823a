import timers from '@sinonjs/fake-timers';

export const { it } = globalThis;
export const together = (tests) => Object.entries(tests).forEach(([name, body]) => it(name, body));
export const fakeClock = () => timers.install().uninstall;
