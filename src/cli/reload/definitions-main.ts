import type { SourceSettings } from "../../config/settings.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { SetupError } from "../../core/setup-error.ts";
import { answerCalls } from "../../core/thread.ts";
import { loadDefinitions } from "../../runs/reading/load-definitions.ts";

answerCalls((settings: SourceSettings) => {
  try {
    return accept(loadDefinitions(settings));
  } catch (error) {
    // An error loses its class on the way.
    if (error instanceof SetupError) return refuse("MODEL_INVALID", error.message);
    throw error;
  }
});
