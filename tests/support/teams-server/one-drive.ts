import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { Refused } from "./refused.ts";

const FRAGMENT_UNIT = 327_680;

/** The upload sessions that Teams opens when someone accepts a file. */
export function createOneDrive() {
  const sessions = new Map<string, { name: string; owner: string; bytes: Buffer; complete: boolean }>();
  const attached = new Map<string, string>();
  return {
    /** A person's file, as an attachment of their message in a personal chat. */
    attach(origin: string, name: string, text: string) {
      const uniqueId = randomUUID();
      attached.set(uniqueId, text);
      const content = { downloadUrl: `${origin}/drive/${uniqueId}?tempauth=x`, uniqueId };
      return { contentType: "application/vnd.microsoft.teams.file.download.info", name, content };
    },

    download(id: string, headers: IncomingHttpHeaders) {
      if (headers.authorization) throw new Refused(401, "unauthenticated", "a token was sent to OneDrive");
      if (!attached.has(id)) throw new Refused(404, "itemNotFound");
      return attached.get(id);
    },

    files: () => [...sessions.values()].filter(({ complete }) => complete),

    open(origin: string, name: string, owner: string) {
      const uniqueId = randomUUID();
      sessions.set(uniqueId, { name, owner, bytes: Buffer.alloc(0), complete: false });
      const fileType = name.split(".").at(-1);
      return {
        name,
        uniqueId,
        fileType,
        uploadUrl: `${origin}/drive/${uniqueId}`,
        contentUrl: `${origin}/files/${uniqueId}`,
      };
    },

    upload(id: string, headers: IncomingHttpHeaders, fragment: Buffer) {
      const session = sessions.get(id);
      if (headers.authorization) throw new Refused(401, "unauthenticated", "a token was sent to OneDrive");
      if (!session || session.complete) throw new Refused(404, "itemNotFound");
      const [start, end, total] = (/^bytes (\d+)-(\d+)\/(\d+)$/.exec(headers["content-range"] ?? "") ?? [])
        .slice(1)
        .map(Number);
      if (start !== session.bytes.length) throw new Refused(416, "invalidRange");
      const isLast = end + 1 === total;
      if (end - start + 1 !== fragment.length || (!isLast && fragment.length % FRAGMENT_UNIT !== 0)) {
        throw new Refused(
          400,
          "invalidRequest",
          `a fragment of ${fragment.length} bytes for ${headers["content-range"]}`,
        );
      }
      Object.assign(session, { bytes: Buffer.concat([session.bytes, fragment]), complete: isLast });
      return { status: isLast ? 201 : 202, body: {} };
    },
  };
}
