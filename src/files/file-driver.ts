import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { messageOf } from "../core/text.ts";
import type { Driver, DriverOptions, DriverSettings, ReadCode } from "../engines/driver.ts";
import { ENGINES } from "../engines/engines.ts";
import { cancelled, unavailable } from "../engines/read-refusals.ts";
import { howToSettle } from "./conventions.ts";
import { copyOf } from "./copy.ts";
import { asReadFrom } from "./file-table.ts";
import type { Imported } from "./import-files.ts";
import type { FileLocation } from "./location.ts";

const MOST_CAUSES = 3;
const WARM_UP = { limits: { rows: 1, bytes: 1, timeoutMs: 1_000 }, timeZone: "UTC" };

/** Kept open, since a command may open one source several times, and idle reader processes end by themselves. */
const drivers = new Map<string, Promise<Driver>>();

/** DuckDB's driver, on a copy of the files that is made again whenever they change. */
export function openFileDriver(location: FileLocation, settings: DriverSettings): Promise<Driver> {
  const key = JSON.stringify([location, settings.name]);
  const driver = drivers.get(key) ?? newDriver(location, settings);
  drivers.set(key, driver);
  return driver;
}

async function newDriver(location: FileLocation, settings: DriverSettings): Promise<Driver> {
  const copy = copyOf(location);
  const driver = await ENGINES[location.dialect].openDriver({ path: copy.path }, settings);
  // Has a reader process start while the files are being read, though it may find nothing to open.
  const started = driver.read("SELECT 1", { ...WARM_UP, signal: new AbortController().signal });

  async function update(): Promise<Outcome<Imported, ReadCode>> {
    try {
      const [imported] = await Promise.all([copy.update(), started]);
      if (imported.tables.length > 0) return accept(imported);
      return refuse("SOURCE_UNAVAILABLE", causesIn(imported, location).join(" "));
    } catch (error) {
      const cause = `${location.path} cannot be read (${messageOf(error)})`;
      return unavailable(settings.name, cause, "Check the path in the source's URL.");
    }
  }

  async function whenCurrent<Value>(
    { signal }: DriverOptions,
    use: (imported: Imported) => Promise<Outcome<Value, ReadCode>>,
  ): Promise<Outcome<Value, ReadCode>> {
    // Others may be waiting for the same copy, so only the wait is given up.
    const aborted = new Promise<null>((resolve) => signal.addEventListener("abort", () => resolve(null)));
    const imported = await Promise.race([update(), aborted]);
    if (!imported) return cancelled();
    return imported.ok ? use(imported.value) : imported;
  }

  return {
    tables: (options) =>
      whenCurrent(options, async (imported) => {
        const tables = await driver.tables(options);
        const leftOut = causesIn(imported, location);
        return tables.ok ? accept(tables.value.map((table) => asReadFrom(imported.tables, table, leftOut))) : tables;
      }),
    survey: (options) => whenCurrent(options, () => driver.survey(options)),
    read: (sql, options) => whenCurrent(options, () => driver.read(sql, options)),
    stream: (sql, options, sink) => whenCurrent(options, () => driver.stream(sql, options, sink)),
    plan: (sql, options) => whenCurrent(options, () => driver.plan(sql, options)),
    close: async () => {},
  };
}

function causesIn({ unread }: Imported, { conventions }: FileLocation): string[] {
  const causes = unread.map(({ message, ambiguity }) =>
    ambiguity ? `${message} ${howToSettle(ambiguity, conventions)}` : message,
  );
  const more = causes.length - MOST_CAUSES;
  return [...causes.slice(0, MOST_CAUSES), ...(more > 0 ? [`Nor did I read ${more} more.`] : [])];
}
