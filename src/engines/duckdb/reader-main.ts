import { serveRequests } from "../reader-process.ts";
import { answer } from "./answer.ts";

serveRequests(answer);
