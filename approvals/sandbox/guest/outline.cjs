// A Node check's statements, in the shape of `trace.Statement`, and its source with a marker before each.
"use strict";
// Node has no public parser; this is the one that its own prompt uses.
const acorn = require("internal/deps/acorn/acorn/dist/acorn");
const { stripTypeScriptTypes } = require("module");
const { calledName, children, statementParts } = require("./parts.cjs");

// Calls that hand their arguments on as they are, so that a literal inside is still the script's own words.
const TRANSPARENT = new Set(["console", "process", "JSON", "String", "Number", "Object", "Array", "util", "assert"]);
const LISTS = { Program: "body", BlockStatement: "body", SwitchCase: "consequent" };

function parse(source) {
  const options = { ecmaVersion: "latest", allowHashBang: true };
  try {
    return acorn.parse(source, { ...options, sourceType: "script", allowReturnOutsideFunction: true });
  } catch {
    return acorn.parse(source, { ...options, sourceType: "module" });
  }
}

// Newer versions of Node can blank out TypeScript's types.
function javascript(source) {
  try {
    return [source, parse(source)];
  } catch (error) {
    if (!stripTypeScriptTypes) throw error;
    const stripped = stripTypeScriptTypes(source);
    return [stripped, parse(stripped)];
  }
}

function root(node) {
  while (node.callee || node.object) node = node.callee || node.object;
  return node.name;
}

function assertion(node) {
  const call = node.expression?.argument ?? node.expression;
  const name = call?.callee && calledName(call);
  return name && (root(call) === "assert" || /^(ok|equal|(not|deep|strict)\w*Equal)$/.test(name)) ? call : null;
}

function kind(node) {
  if (node.type === "ImportDeclaration") return "import";
  if (assertion(node)) return "assert";
  const isScalar = ({ init }) => init?.type === "Literal" && typeof init.value !== "string" && !init.regex;
  return node.declarations?.every(isScalar) ? "scalar" : "other";
}

module.exports = function outline(written) {
  const [source, program] = javascript(written);
  const statements = [], spans = [], edits = [];

  function add(node, owner, top) {
    const one = { kind: kind(node), top, names: [], passed: [], literals: [], arguments: [], binds: [] };
    one.parts = statementParts(node, assertion(node));
    const index = statements.push(one) - 1;
    spans.push(node);
    if (node.directive) return;
    edits.push([node.start, `;__trace.at(${index});`]);
    if (top && node.type === "ExpressionStatement" && !/^(Assignment|Update)/.test(node.expression.type)) {
      const end = node.end - (source[node.end - 1] === ";");
      edits.push([node.start, "__trace.echo(("], [end, "));"]);
    } else if (one.kind === "assert") {
      // A test runner would keep the failure to itself.
      edits.push([node.start, "try{"], [node.end, "}catch(e){__trace.caught(e);throw e}"]);
    }
    if (node.type === "ReturnStatement" && owner) one.names.push(owner);
    visit(node, one, owner, false, false);
  }

  function visit(node, one, owner, passed, binding) {
    if (node.type === "Identifier") {
      if (binding) one.binds.push(node.name);
      if (binding !== "plain") one[passed ? "passed" : "names"].push(node.name);
    } else if (node.type === "Literal" || node.type === "TemplateElement") {
      one[passed ? "arguments" : "literals"].push(String(node.value?.cooked ?? node.value));
    } else if (node.type === "CatchClause" && node.param?.name) {
      edits.push([node.body.start + 1, `__trace.caught(${node.param.name});`]);
    }
    if (node.id?.name) owner = node.id.name;
    const opaque = node.callee && root(node) && !TRANSPARENT.has(root(node)) && !root(node).endsWith("Error");
    for (const [key, child] of children(node)) {
      const plain = (key === "id" && node.type === "VariableDeclarator") || (key === "left" && node.operator === "=");
      const assigns = /^(For|Assignment)/.test(node.type) && key === "left";
      const declares = assigns || ["id", "params", "local"].includes(key) || node.type === "UpdateExpression";
      const binds = plain ? "plain" : declares || (node.type !== "MemberExpression" && binding);
      if (LISTS[node.type] === key) add(child, owner, node.type === "Program");
      else visit(child, one, owner, passed || (opaque && key === "arguments"), binds);
    }
  }

  visit(program, null, "", false, false);
  edits.sort((a, b) => a[0] - b[0]);
  let marked = "", done = 0;
  for (const [at, text] of edits) [marked, done] = [marked + source.slice(done, at) + text, at];
  marked += source.slice(done);

  function statementAt(line, column) {
    let offset = marked.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0) + column - 1;
    for (const [at, text] of edits) if (offset > at) offset = Math.max(at, offset - text.length);
    const found = spans.findLastIndex((span) => span.start <= offset && offset <= span.end);
    return found < 0 ? null : found;
  }

  const last = statements.findLastIndex((one) => one.top);
  return { statements, marked, statementAt, last, isModule: program.sourceType === "module" };
};
