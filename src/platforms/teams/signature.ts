import { createHmac, timingSafeEqual } from "node:crypto";

export interface Signer {
  /** Every process has the same one. Changing it voids everything signed so far. */
  readonly signingKey: string;
}

/** What Footnote hands out and later takes back on trust. The first item keeps one kind from passing for another. */
type Statement =
  | readonly ["button", origin: string, presser: string]
  | readonly ["link", file: string, expires: string]
  | readonly ["consent", file: string, tag: string, recipient: string];

export function sign({ signingKey }: Signer, statement: Statement): string {
  return createHmac("sha256", signingKey)
    .update(JSON.stringify(["footnote", ...statement]))
    .digest("base64url");
}

export function isSigned(signer: Signer, statement: Statement, signature: string): boolean {
  const [expected, given] = [Buffer.from(sign(signer, statement)), Buffer.from(signature)];
  return expected.length === given.length && timingSafeEqual(expected, given);
}
