import { openSource } from "../../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS } from "../../../src/sources/source.ts";

// Reads the statement that it is given, and never closes its source.
const [path = "", sql = ""] = process.argv.slice(2);
const source = openSource({ name: "shop", location: { dialect: "sqlite", path } });
await source.read(sql, { limits: { ...AGENT_READ_LIMITS, timeoutMs: 600_000 }, timeZone: "UTC" });
