import { startWatchdog } from "../engines/reader-process.ts";
import { importFiles, type ImportRequest } from "./import-files.ts";

startWatchdog();
process.once("message", (request: ImportRequest) => {
  void importFiles(request).then((imported) => process.send?.(imported));
});
