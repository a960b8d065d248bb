/** The variable that sets a Node process's clock ahead, or behind. */
export function wrongClock(aheadMs: number) {
  const source = `const Real = Date;
    const now = () => Real.now() + ${aheadMs};
    globalThis.Date = new Proxy(Real, {
      construct: (_, given, target) => Reflect.construct(Real, given.length > 0 ? given : [now()], target),
      get: (_, name) => (name === "now" ? now : Real[name]),
    });`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(source)}` };
}
