import type { SourceSettings } from "../../config/settings.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { SetupError } from "../../core/setup-error.ts";
import { answerCalls } from "../../core/thread.ts";
import { loadDefinitions } from "../../runs/reading/load-definitions.ts";
import { pack } from "./packed-definitions.ts";

answerCalls((settings: SourceSettings) => {
  try {
    return accept(pack(loadDefinitions(settings)));
  } catch (error) {
    // An error loses its class on the way.
    if (error instanceof SetupError) return refuse("MODEL_INVALID", error.message);
    throw error;
  }
});
