import { serveRequests } from "../reader-process.ts";
import { answer } from "./answer.ts";

serveRequests((request, sink) => {
  // SQLite's 'localtime' follows the zone of its process.
  process.env.TZ = request.timeZone;
  return answer(request, sink);
});
