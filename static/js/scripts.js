// The page that approves a sweep's scripts together.
import { notice, read } from "./queue/reading.js";
import { act } from "./request.js";
import { toast } from "./toast.js";

const form = document.getElementById("scripts");

function approvedShow(approved) {
  form.hidden = approved;
  document.getElementById("scripts-approved").hidden = !approved;
}

async function undo(cards) {
  const answer = await act(form.dataset.undo, cards.map((card) => ["card", card]));
  if (!answer) return;
  toast(answer.message);
  approvedShow(false);
}

notice();
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const cards = [...form.querySelectorAll(".card:has(:checked)")];
  if (!cards.length) return toast("Tick at least one script.");
  const answer = read(cards) && (await act(form.action, new FormData(form)));
  if (!answer) return;
  approvedShow(true);
  toast(answer.message, { seconds: answer.seconds, undo: () => undo(answer.undo) });
});
