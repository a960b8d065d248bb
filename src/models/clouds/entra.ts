/** Tokens from whichever of Azure's usual credentials is at hand, each kept until it is about to expire. */
export async function entraTokens(scope: string): Promise<() => Promise<string>> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
  let tokens: (() => Promise<string>) | undefined;
  // Made at the first call, where a mistake in Azure's own variables is reported as a failure to sign in.
  return () => (tokens ??= getBearerTokenProvider(new DefaultAzureCredential(), scope))();
}
