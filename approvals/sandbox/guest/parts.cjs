// The parts of a statement's value that can each settle it alone. `parts.py` explains.
"use strict";

const isNode = (value) => typeof value?.type === "string";
const together = (elements) => ({ type: "Together", elements });
const calledName = (call) => call.callee.property?.name ?? call.callee.name;
const same = (a, b) => a.type === b.type && (a.name ?? a.raw) !== undefined && (a.name ?? a.raw) === (b.name ?? b.raw);

// With the key that holds each. The names of properties are left out.
function* children(node) {
  for (const [key, value] of Object.entries(node)) {
    if ((key === "property" || key === "key") && !node.computed) continue;
    for (const child of [value].flat().filter(isNode)) yield [key, child];
  }
}

function eachAlone(node, tested) {
  if (node.type === "LogicalExpression" && (tested || node.operator === "&&")) return [node.left, node.right];
  if (node.type === "SequenceExpression") return node.expressions.slice(-1);
  if (node.type === "ConditionalExpression" && same(node.consequent, node.alternate)) return [node.consequent];
  if (node.type === "BinaryExpression" && /^(!==?|<|>)$/.test(node.operator) && same(node.left, node.right)) {
    return [together([])];
  }
  if (node.object?.type === "ArrayExpression" && node.property.type === "Literal") return node.object.elements;
  if (node.callee?.object?.name === "console") return [together(node.arguments)];
}

function parts(node, tested) {
  if (node.type === "Identifier") return [node.name === "undefined" ? [] : [node.name]];
  if (node.type === "ThisExpression" || node.type === "ImportExpression") return [[node.type]];
  const alone = eachAlone(node, tested);
  if (alone) return alone.filter(isNode).flatMap((one) => parts(one, tested));
  tested &&= node.operator === "!" || node.type === "Together";
  const named = [...children(node)].map(([, child]) => parts(child, tested)).filter((all) => all.flat().length);
  // A package may add to the built-in prototypes, as in "text".red.
  if (!named.length && node.property?.name) return [[node.property.name]];
  return named.length === 1 ? named[0] : [named.flat(2)];
}

// What a chained assertion is about: the `x` of `expect(x).to.equal(1)` or `x.should.equal(1)`.
function subjects(chain) {
  if (!chain || chain.callee?.name === "require") return [];
  if (chain.callee) return calledName(chain) === "expect" ? chain.arguments.slice(0, 1) : [chain];
  return chain.property?.name === "should" ? [chain.object] : subjects(chain.object);
}

// `asserted` is the call, if the statement is an assertion. Its message is no part of what it tests.
function statementParts(node, asserted) {
  if (asserted) {
    const given = [...subjects(asserted.callee.object), ...asserted.arguments];
    const compared = given.slice(0, /^(assert|ok|strict)$/.test(calledName(asserted)) ? 1 : 2);
    return parts(together(compared), compared.length === 1);
  }
  const assignment = node.declarations?.length === 1 ? node.declarations[0] : node.expression;
  const value = assignment?.operator === "=" && assignment.left.name ? assignment.right : assignment?.init;
  if (value) return parts(value, false);
  if (node.type === "ReturnStatement" && node.argument) return parts(node.argument, false);
  return node.expression?.callee ? parts(node.expression, false) : [];
}

module.exports = { calledName, children, statementParts };
