// AWS's signature and its binary stream of events, written from their specifications and not with its libraries.
import { createHash, createHmac } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { crc32 } from "node:zlib";

const AUTHORIZATION = /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/;
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

export function isSigned(request: IncomingMessage, body: string, region: string, secretOf: (id: string) => string) {
  const { headers, method, url } = request;
  const [, keyId, scope, signed = "", signature] = AUTHORIZATION.exec(headers.authorization ?? "") ?? [];
  const [time, names] = [String(headers["x-amz-date"]), signed.split(";")];
  if (scope !== `${time.slice(0, 8)}/${region}/bedrock/aws4_request` || !names.includes("host")) return false;
  const path = url.split("/").map(encodeURIComponent).join("/");
  const lines = names.map((name) => `${name}:${String(headers[name])}\n`).join("");
  const canonical = [method, path, "", lines, signed, sha256(body)].join("\n");
  const steps = [...scope.split("/"), ["AWS4-HMAC-SHA256", time, scope, sha256(canonical)].join("\n")];
  const key: Buffer = Buffer.from(`AWS4${secretOf(keyId)}`);
  return (
    steps.reduce((last, step) => createHmac("sha256", last).update(step).digest(), key).toString("hex") === signature
  );
}

export function frame(headers: Record<string, string>, payload: object): Buffer {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const withChecksum = (...parts: Buffer[]) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const head = Buffer.concat(
    Object.entries({ ...headers, ":content-type": "application/json" }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(withChecksum(word(16 + head.length + body.length), word(head.length)), head, body);
}
