import { follow } from "./socket.js";

/** A run's steps after `data-after`, each once and in order. With `data-card`, only that command's output. */
class RunSteps extends HTMLElement {
  connectedCallback() {
    const path = () => `/live/runs/${this.dataset.run}/?after=${this.dataset.after}`;
    this.stop = follow(path, ({ steps }) => this.show(steps));
  }

  disconnectedCallback() {
    this.stop();
  }

  show(steps) {
    const last = this.lastElementChild;
    const following = !last || last.scrollHeight - last.scrollTop - last.clientHeight < 24;
    for (const step of steps) {
      this.dataset.after = step.sequence;
      if (this.dataset.card && step.card !== Number(this.dataset.card)) continue;
      if ("html" in step) this.insertAdjacentHTML("beforeend", step.html);
      else this.output().append(step.output);
    }
    if (following) this.lastElementChild?.scrollTo(0, this.lastElementChild.scrollHeight);
  }

  output() {
    if (this.lastElementChild?.matches(".output")) return this.lastElementChild;
    return this.appendChild(Object.assign(document.createElement("pre"), { className: "output", tabIndex: 0 }));
  }
}

customElements.define("run-steps", RunSteps);
