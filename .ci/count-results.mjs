// Usage: count-results.mjs REPORT_FOLDER [FAILED_STEP...], where the folder holds vitest's SCRIPT.json for each suite.
// Whatever did not pass counts as failed: a skipped test, a file that did not load, a step that exited with an error.
import { existsSync, readFileSync } from "node:fs";

const [folder, ...failedSteps] = process.argv.slice(2);
const suites = ["test", "test:slow"].map((script) => {
  const path = `${folder}/${script}.json`;
  return { script, files: existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).testResults : [] };
});
const files = suites.flatMap((suite) => suite.files);
const tests = files.flatMap((file) => file.assertionResults);
const hasFailed = ({ status }) => status === "failed";

const brokenFiles = files.filter((file) => hasFailed(file) && !file.assertionResults.some(hasFailed));
// A test step's own failure adds nothing when its report explains it. An unhandled error is not in the report.
const explained = (step) =>
  suites.some((suite) => step.startsWith(`npm run ${suite.script} `) && suite.files.some(hasFailed));
const failures = [
  ...tests.filter(({ status }) => status !== "passed").map(({ status, fullName }) => `${status}: ${fullName}`),
  ...brokenFiles.map(({ name }) => `failed: ${name}`),
  ...failedSteps.filter((step) => !explained(step)).map((step) => `failed: ${step}`),
];
const empty = suites.find((suite) => suite.files.length === 0);
if (empty && failures.length === 0) failures.push(`failed: no test ran in ${empty.script}`);

for (const failure of failures) console.log(failure);
console.log(`${tests.filter(({ status }) => status === "passed").length} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
