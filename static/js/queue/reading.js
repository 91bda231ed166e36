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
  }
  setTimeout(release, arrived ? AFTER_ARRIVING : AFTER_MOVING, cards);
  holdsShow();
  notice();
}

function release(cards) {
  for (const card of cards) delete card.dataset.fresh;
  holdsShow();
}

function holdsShow() {
  for (const button of document.querySelectorAll("[data-do=approve], [data-do^=deny]")) {
    const card = button.closest(".card");
    button.ariaDisabled = (card ? [card] : pendingCards()).some((each) => each.dataset.fresh);
  }
}

function frame() {
  return document.querySelector("[data-frame]")?.getBoundingClientRect() ?? { top: 0, bottom: innerHeight };
}

function onScreen(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > frame().top && top < frame().bottom;
}

export function notice() {
  if (document.hidden) return;
  const { top: first, bottom: last } = frame();
  for (const card of pendingCards()) {
    const { top, height } = card.getBoundingClientRect();
    const parts = [...card.querySelectorAll("[id^=edit-] textarea"), ...card.querySelectorAll(".card-part")];
    const { bottom } = (parts.findLast((part) => part.offsetParent) ?? card).getBoundingClientRect();
    const seen = edgesSeen.get(card.dataset.card) ?? new Set();
    for (const [edge, y] of Object.entries({ top, bottom })) {
      if (height && y >= first - 2 && y <= last + 2) seen.add(edge);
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
  if (!texts.length || (!unread && texts.some(onScreen))) return true;

  const card = unread ?? texts[0];
  const partWay = card.getBoundingClientRect().top < frame().top + 20 && edgesSeen.get(card.dataset.card)?.has("top");
  if (partWay && onScreen(card)) scroller(card).scrollBy(0, (frame().bottom - frame().top) * 0.85);
  else card.scrollIntoView();
  toast("There was more to read. Approve again when you have.", { seconds: 3 });
  return false;
}

function scroller(element) {
  if (!element) return window;
  return getComputedStyle(element).overflowY === "auto" ? element : scroller(element.parentElement);
}

document.addEventListener("scroll", notice, { capture: true, passive: true });
