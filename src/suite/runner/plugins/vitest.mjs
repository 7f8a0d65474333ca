// A reporter for Vitest.
import events from "./events.cjs";

/** @type {(task: any) => string} */
const reason = (task) => (task.result?.errors ?? []).map(events.reason).join("\n");

/** `trouble` is the error of a group's hook. @type {(task: any, path: string, titles: string[], trouble: string) => void} */
function record(task, path, titles, trouble) {
  const state = task.result?.state;
  if (task.tasks) {
    const own = state === "fail" ? reason(task) : "";
    const isWhole = own && (titles.length === 0 || task.tasks.length === 0);
    if (isWhole) events.add("failed", { path, message: own });
    for (const it of task.tasks) record(it, path, [...titles, it.name], isWhole ? "" : own || trouble);
    return;
  }
  const test = { path, titles, line: task.location?.line };
  if (state === "fail" || trouble) events.add("failed", { ...test, message: reason(task) || trouble });
  else if (state === "pass" && task.fails) events.add("skipped", { ...test, message: "expected to fail" });
  else if (state === "pass") events.add("passed", test);
  else if (state === "run" || state === "queued" || (!state && task.mode === "run")) unfinished = true;
  else events.add("skipped", { ...test, message: task.result?.note });
}

let unfinished = false;

/** A reporter on the command line displaces those of the configuration. @type {(vitest: any) => Promise<void>} */
async function restoreReporters(vitest) {
  if (vitest.config.reporters.length > 1 || !vitest.import) return;
  const configured = vitest.vite.config.test?.reporters ?? "default";
  for (const entry of Array.isArray(configured) ? configured : [configured]) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    let reporter = name;
    if (typeof name === "string") {
      const builtIn =
        (await vitest.import("vitest/node")).ReportersMap ??
        (await vitest.import("vitest/reporters")).ReportersMap;
      const file = name === "html" ? "@vitest/ui/reporter" : name;
      reporter = new (builtIn[name] ?? (await vitest.import(file)).default)(options);
    }
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

export default class Reporter {
  /** @param {any} vitest */
  async onInit(vitest) {
    events.start();
    for (const { config } of [vitest, ...vitest.projects]) {
      Object.assign(config, { bail: 0, includeTaskLocation: true });
      config.passWithNoTests ||= events.isNarrowed;
      config.snapshotOptions.updateSnapshot = "none";
    }
    // A filter on the command line would add to the suite's own.
    const { specifications } = vitest;
    const find = specifications?.getRelevantTestSpecifications?.bind(specifications);
    if (find) {
      specifications.getRelevantTestSpecifications = async (/** @type {unknown} */ filters) =>
        (await find(filters)).filter((/** @type {any} */ it) => events.isWanted(it.moduleId));
    }
    await restoreReporters(vitest);
  }

  onTestCaseResult() {
    events.tick();
  }

  /** @param {any[]} modules @param {any[]} errors @param {string} ending */
  onTestRunEnd(modules, errors, ending) {
    unfinished = ending === "interrupted";
    this.onFinished(modules.map((it) => it.task), errors);
  }

  /** The only one before Vitest 3. @param {any[]} files @param {any[]} errors */
  onFinished(files = [], errors = []) {
    if (this.hasFinished) return;
    this.hasFinished = true;
    for (const file of files) record(file, file.filepath, [], "");
    for (const error of errors) {
      // An error that belongs to no file is the runner's own, such as a worker that died.
      if (error.VITEST_TEST_PATH) events.add("failed", { path: error.VITEST_TEST_PATH, message: events.reason(error) });
      else unfinished = true;
    }
    if (!unfinished) events.end();
  }
}
