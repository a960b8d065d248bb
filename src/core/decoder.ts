import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** For UTF-8, unless a byte order mark announces the UTF-16 that Windows PowerShell writes. */
export function decoderFor(start: Uint8Array, options?: { readonly fatal: boolean }) {
  return new TextDecoder(getBOMEncoding(start) ?? "utf-8", options);
}
