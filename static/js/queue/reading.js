// What the maintainer has had a chance to read. Nothing else can be decided.
import { toast } from "../toast.js";

// Long enough that a press meant for what was there before cannot land on what replaced it.
const AFTER_MOVING = 250;
const AFTER_ARRIVING = 1000;

const edgesSeen = new Map();

export const pendingCards = () => [...document.querySelectorAll(".card[data-pending]")];

export function cardsHold(cards, { arrived = false } = {}) {
  for (const card of cards) {
    card.dataset.fresh = arrived ? "arrived" : "moved";
    setTimeout(() => delete card.dataset.fresh, arrived ? AFTER_ARRIVING : AFTER_MOVING);
  }
  notice();
}

function notice() {
  if (document.hidden) return;
  for (const card of pendingCards()) {
    const frame = card.closest("[data-frame]").getBoundingClientRect();
    const { top, bottom, height } = card.querySelector(".card-body").getBoundingClientRect();
    const seen = edgesSeen.get(card.dataset.card) ?? new Set();
    for (const [edge, y] of Object.entries({ top, bottom })) {
      if (height && y >= frame.top - 2 && y <= frame.bottom + 2) seen.add(edge);
    }
    edgesSeen.set(card.dataset.card, seen);
  }
}

/** Whether these cards have been there for a moment. */
export function settled(cards) {
  const fresh = cards.find((card) => card.dataset.fresh);
  if (fresh?.dataset.fresh === "arrived") toast("A card has just appeared. Nothing was decided.", { seconds: 3 });
  return !fresh;
}

/** Whether every text and script has been on screen from top to bottom. If not, shows the next unread piece. */
export function read(cards) {
  notice();
  const texts = cards.filter((card) => "mustRead" in card.dataset);
  const unread = texts.find((card) => edgesSeen.get(card.dataset.card)?.size !== 2);
  const card = unread ?? texts.find(onScreen) ?? texts[0];
  if (!card || (!unread && onScreen(card))) return true;

  if (!onScreen(card) || !edgesSeen.get(card.dataset.card)?.has("top")) card.scrollIntoView();
  else scroller(card).scrollBy(0, scroller(card).clientHeight * 0.85);
  toast("There was more to read. Approve again when you have.", { seconds: 3 });
  return false;
}

function onScreen(card) {
  const frame = card.closest("[data-frame]").getBoundingClientRect();
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > frame.top && top < frame.bottom;
}

function scroller(element) {
  return getComputedStyle(element).overflowY === "auto" ? element : scroller(element.parentElement);
}

document.addEventListener("scroll", notice, { capture: true, passive: true });
