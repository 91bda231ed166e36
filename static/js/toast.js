/** Show one short message in place of the last, with an optional button. */
export function toast(text, { tone = "", seconds = 6, button = null } = {}) {
  const box = Object.assign(document.createElement("div"), { className: `toast ${tone}` });
  box.append(Object.assign(document.createElement("span"), { textContent: text }), button ?? "");
  document.getElementById("toasts").replaceChildren(box);
  setTimeout(() => box.remove(), seconds * 1000);
}
