// Runs a Node check and records what it did with the repository's code, in the shape of `trace.Trace`.
"use strict";
const fs = require("fs"), os = require("os"), util = require("util");
const Module = require("module");
const { Session } = require("inspector");

const SCRIPT = "/work/gardener-check", KEPT = 2000;
const FRAME = /^ +at (?:async )?(?:(.+) \()?(\S+):(\d+):(\d+)\)?$/gm;
const report = {
  system: `${os.type()} ${os.machine?.() ?? os.arch()}`,
  interpreter: `Node ${process.versions.node}`,
  statements: [], ran: [], calls: [], prints: [], errors: [], uncaught: null, finished: false, imported: [],
};
const visits = [], calls = new Map(), imported = new Set();
let outline, started, current = null, loading = 0, exited = false;

const local = (url) => url.replace(/^file:\/\//, "");
// A file that is no older than the script is the script, or one that it wrote or changed.
const changed = (file) => fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs;
const inRepository = (file) => file.startsWith("/work/") && !file.includes("/node_modules/") && changed(file) < started;

// V8 counts every call. Reading the counts resets them, so each reading belongs to the statement that just ran.
const session = new Session();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true });

function count(importing) {
  session.post("Profiler.takePreciseCoverage", (error, { result }) => {
    const called = [];
    for (const script of result.filter(({ url }) => inRepository(local(url)))) {
      const file = local(script.url).slice("/work/".length);
      imported.add(file);
      for (const { functionName, ranges } of script.functions.filter(({ ranges }) => ranges[0].count)) {
        if (!functionName && ranges[0].startOffset === 0) importing = true;
        called.push([current, `${file}: ${functionName || "an anonymous function"}`]);
      }
    }
    if (importing || current === null) return;
    for (const call of called) if (calls.size < KEPT) calls.set(call.join(), call);
  });
}

const load = Module._load;
Module._load = function (...words) {
  if (current === null) return load.apply(this, words);
  if (!loading++) count(false);
  try {
    return load.apply(this, words);
  } finally {
    if (!--loading) count(true);
  }
};

// Innermost first: the script's statement, and the repository's frame if one lies deeper.
function origin(stack) {
  let through = null;
  for (const [, name, url, line, column] of String(stack).matchAll(FRAME)) {
    const file = local(url);
    if (file.startsWith(SCRIPT)) return { statement: outline.statementAt(+line, +column), through };
    if (file.startsWith("node:internal/modules") && through) return { statement: null, through: null };
    if (inRepository(file)) through ??= { file, line: +line, name };
  }
  return { statement: current, through };
}

function describe(error) {
  const { statement, through } = origin(error?.stack);
  const place = through && `${through.file.slice("/work/".length)}:${through.line} in ${through.name ?? "a function"}`;
  const source = through && fs.readFileSync(through.file, "utf8").split("\n")[through.line - 1];
  const missing = /MODULE_NOT_FOUND/.test(error?.code) && /Cannot find (?:module|package) '([^']+)'/.exec(error.message);
  return {
    type: String(error?.name === "Error" ? error.constructor.name : error?.name ?? ""),
    message: String(error?.message ?? error).slice(0, 2000),
    statement,
    through: place || "",
    deliberate: /\bthrow\b/.test(source || ""),
    missing: missing ? missing[1] : "",
  };
}

globalThis.__trace = {
  at(index) {
    visits[index] = (visits[index] ?? 0) + 1;
    // Reading the counts takes a while, so a loop pays only on its first turns.
    if (visits[index] <= 3 || visits[current] <= 3) count(false);
    current = index;
  },
  echo(value) {
    const handle = value instanceof Promise || typeof value?.unref === "function" || typeof value?.on === "function";
    if (value !== undefined && !handle) console.log(util.inspect(value, { depth: 6 }));
  },
  caught(error) {
    if (report.errors.length < 50) report.errors.push(describe(error));
  },
};

for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write;
  stream.write = function (text, ...rest) {
    if (report.prints.length < KEPT) {
      const { statement, through } = origin(new Error().stack);
      report.prints.push({ statement, through: !!through, text: `${Buffer.from(text)}` });
    }
    return write.call(this, text, ...rest);
  };
}
for (const method of ["log", "error"]) {
  const print = console[method];
  console[method] = (...values) => {
    values.filter(util.types.isNativeError).forEach(__trace.caught);
    print(...values);
  };
}

// Node's warning about the tracer's own use of an experimental feature is not the script's output.
const warn = process.emitWarning;
process.emitWarning = (...words) => outline && warn(...words);

const exit = process.exit;
process.exit = (...code) => ((exited = true), exit(...code));
process.on("uncaughtExceptionMonitor", (error) => (report.uncaught = describe(error)));
process.on("exit", (status) => {
  count(false);
  report.ran = Object.keys(visits).map(Number);
  report.finished = !status && !report.uncaught && (!exited || visits[outline.last] > 0);
  Object.assign(report, { calls: [...calls.values()], imported: [...imported].slice(0, 20) });
  // A cut through a surrogate pair would not be valid text.
  const text = JSON.stringify(report, (_, value) => (typeof value === "string" ? `${Buffer.from(value)}` : value));
  fs.writeFileSync("/tmp/.gardener-trace", text);
});

require("./link.cjs");
// The frames of the parser, and of this file, would only clutter what the maintainer reads.
Error.stackTraceLimit = 0;
outline = require("./outline.cjs")(fs.readFileSync("/gardener/check.js", "utf8"));
report.statements = outline.statements;
process.argv[1] = SCRIPT + (outline.isModule ? ".mjs" : ".cjs");
fs.writeFileSync(process.argv[1], outline.marked);
started = changed(process.argv[1]);
if (outline.isModule) globalThis.require = Module.createRequire(process.argv[1]);
Error.stackTraceLimit = 50;
process.nextTick(Module.runMain);
