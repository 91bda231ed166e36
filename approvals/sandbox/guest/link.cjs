// A report names the package as its users do, so that name must lead to the checkout and not to a released copy.
"use strict";
const fs = require("fs"), path = require("path");

function linkPackage(name) {
  const link = path.resolve("node_modules", name), scope = path.dirname(link);
  // An installed scope is a link into the read-only environment.
  if (name.includes("/") && fs.lstatSync(scope, { throwIfNoEntry: false })?.isSymbolicLink()) {
    const installed = fs.realpathSync(scope);
    fs.unlinkSync(scope);
    fs.mkdirSync(scope);
    for (const other of fs.readdirSync(installed)) fs.symlinkSync(path.join(installed, other), path.join(scope, other));
  }
  fs.mkdirSync(scope, { recursive: true });
  fs.rmSync(link, { force: true, recursive: true });
  fs.symlinkSync(process.cwd(), link);
}

function linkCommands(commands) {
  fs.mkdirSync(".gardener/bin", { recursive: true });
  for (const [command, file] of Object.entries(commands)) {
    fs.chmodSync(file, 0o755);
    fs.symlinkSync(path.resolve(file), path.join(".gardener/bin", command));
  }
}

try {
  const { name, bin = {} } = JSON.parse(fs.readFileSync("package.json", "utf8").replace(/^\uFEFF/, ""));
  linkPackage(name);
  // Only a shell check runs commands.
  if (require.main === module) linkCommands(typeof bin === "string" ? { [path.basename(name)]: bin } : bin);
} catch {
  // Without a named package, the script can still reach files by path.
}
