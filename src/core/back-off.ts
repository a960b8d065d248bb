type BackOff = Readonly<Record<"firstMs" | "longestMs", number>>;

/** The wait before trying again: the one that the service asked for, or else one that doubles with each retry made. */
export function backOffMs({ firstMs, longestMs }: BackOff, retries: number, askedMs?: number): number {
  return askedMs ?? Math.min(longestMs, firstMs * 2 ** retries);
}
