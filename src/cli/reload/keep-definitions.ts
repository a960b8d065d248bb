import { stampsOf } from "../../config/file-stamps.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { mapInSlices } from "../../core/in-slices.ts";
import type { Outcome } from "../../core/refusal.ts";
import { SetupError } from "../../core/setup-error.ts";
import { openThread } from "../../core/thread.ts";
import { fieldPhrases, sensesOfField } from "../../reader/lexicon/field-phrases.ts";
import { thingOf } from "../../reader/lexicon/things.ts";
import { type Definitions, loadDefinitions } from "../../runs/reading/load-definitions.ts";
import { describeModel } from "../../semantic/catalogue/describe-model.ts";
import { artifactPaths } from "../../semantic/dbt/artifacts.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { type Packed, unpack } from "./packed-definitions.ts";

/** Smaller files are read in less time than a thread takes to start. */
const MOST_BYTES_IN_PLACE = 24_000;

/** `start`: nothing is listening yet. `always`: unchanged files are read again too. */
export type Occasion = "start" | "if-changed" | "always";

export function definitionFiles({ semantic, dbt }: SourceSettings): string[] {
  return [...(semantic ? [semantic] : []), ...(dbt ? Object.values(artifactPaths(dbt)) : [])];
}

/** Loads sources' definitions by name. Those whose files are unchanged are kept, with every index made of them. */
export function keepDefinitions() {
  let kept = new Map<string, Definitions>();
  return async (sources: readonly SourceSettings[], occasion: Occasion): Promise<Map<string, Definitions>> => {
    const [byKey, byName] = [new Map<string, Definitions>(), new Map<string, Definitions>()];
    for (const source of sources) {
      const stamps = [...stampsOf(definitionFiles(source))];
      const key = JSON.stringify([stamps, source.location.dialect, source.exclude]);
      const bytes = stamps.reduce((sum, [, { size }]) => sum + size, 0);
      const load = occasion === "start" || bytes <= MOST_BYTES_IN_PLACE ? loadDefinitions : loadInThread;
      const definitions = (occasion === "if-changed" && kept.get(key)) || (await load(source));
      if (definitions.model && bytes > MOST_BYTES_IN_PLACE) await index(definitions.model);
      byKey.set(key, definitions);
      byName.set(source.name, definitions);
    }
    kept = byKey;
    return byName;
  };
}

/** The thread is ended each time, since a large manifest leaves it holding hundreds of megabytes. */
async function loadInThread({ semantic, dbt, location, exclude }: SourceSettings): Promise<Definitions> {
  const thread = openThread<Parameters<typeof loadDefinitions>[0], Outcome<Packed>>(
    import.meta.url,
    "definitions-main",
  );
  const loaded = await thread.call({ semantic, dbt, location, exclude }).finally(() => thread.close());
  if (!loaded.ok) throw new SetupError(loaded.message);
  return unpack(loaded.value);
}

/** What the first question would otherwise make all at once. */
async function index(model: SemanticModel): Promise<void> {
  await mapInSlices(model.tables.values(), (table) => thingOf(model, table));
  await mapInSlices(model.fields.values(), sensesOfField(model));
  await mapInSlices([fieldPhrases, describeModel], (make) => make(model));
}
