// Behaviour that any page can ask for with an attribute.
import { toast } from "./toast.js";

document.addEventListener("change", ({ target }) => target.closest("form[data-submit-on-change]")?.requestSubmit());

document.addEventListener("click", async ({ target }) => {
  const source = target.closest("[data-copy]");
  if (!source) return;
  await navigator.clipboard.writeText(source.dataset.copy);
  toast("Copied.", { seconds: 2 });
});

document.addEventListener("htmx:sendError", () => toast("Gardener cannot be reached.", { tone: "bad" }));
document.addEventListener("htmx:responseError", ({ detail }) =>
  toast(`Gardener answered ${detail.xhr.status}. Reload the page and try again.`, { tone: "bad" }),
);

document.querySelector(".nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
