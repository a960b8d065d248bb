import type { Services } from "./services.ts";

/** Gives one job or event the settings as they are now. They stay the same for it, whatever is reloaded meanwhile. */
export async function withCurrent<Value>(
  services: Services,
  use: (services: Services) => Promise<Value>,
): Promise<Value> {
  await services.live?.refresh();
  return withLoaded(services, use);
}

/** The same without a look for changes, for chores that decide nobody's rights. */
export function withLoaded<Value>(services: Services, use: (services: Services) => Promise<Value>): Promise<Value> {
  return services.live ? services.live.hold((version) => use({ ...services, ...version })) : use(services);
}
