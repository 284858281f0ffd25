// Which frame the coder sees next. The deck advances by itself; the server only tops it up.

import { outbox } from "./outbox.js";
import { Pictures } from "./pictures.js";

const POLL_MS = { waiting: 400, coding: 1500 };
const TIMEOUT_MS = 10_000;
const UNDO_DEPTH = 100;
// A redrawn queue replaces the old one only when this many of its frames are ready to show.
const READY_AHEAD = 2;

export class Deck extends EventTarget {
  /** The server's latest word: `{cards, model, labels, preparing, failed}`. */
  queue = null;
  reachable = true;
  /** The entry being typed, kept here because Streamlit may rebuild the screen at any time. */
  draft = "";
  /** Why the browser could not store the last entry, if it could not. */
  fault = null;
  #study;
  #coder;
  #held = []; // the card on screen, then any that an undo pushed back
  #upcoming = [];
  #answered = new Set();
  #history; // `{card, entry}` for each answer that can still be undone
  #seenRejections = new Set();
  #pictures = new Pictures(() => this.#update());
  #release = null;
  #refreshing = false;
  #stale = false;
  #timer;

  constructor(study, coder) {
    super();
    this.#study = study;
    this.#coder = coder;
    this.#history = JSON.parse(sessionStorage.getItem(this.#name)) ?? [];
    outbox.addEventListener("change", () => this.#update());
    outbox.addEventListener("delivered", () => this.#refresh());
  }

  get card() {
    return this.#held[0];
  }

  get face() {
    return this.card && this.#pictures.get(this.#urls(this.card)[0]);
  }

  get reference() {
    return this.card && this.#pictures.get(this.#urls(this.card)[1]);
  }

  get last() {
    return this.#history.at(-1)?.entry;
  }

  get pending() {
    return outbox.writing + this.#rows.filter((row) => !row.error).length;
  }

  get rejected() {
    return this.#rows.filter((row) => row.error);
  }

  /** False while another tab has the deck: two tabs would show, and label, the same frames. */
  get active() {
    return this.#release !== null;
  }

  /** Take the deck, from another tab if need be, and begin from what the study and the outbox hold. */
  async start() {
    if (this.active) return;
    const held = Promise.withResolvers();
    this.#release = held.resolve;
    this.queue = null;
    this.#held = [];
    this.#upcoming = [];
    this.#answered.clear();
    navigator.locks
      .request(`annotator-deck ${this.#study}`, { steal: true }, () => held.promise)
      .catch(() => this.#release === held.resolve && this.stop());
    try {
      await outbox.read();
    } catch (error) {
      this.fault = error;
    }
    for (const { entry } of this.#rows.filter((row) => !row.error)) {
      if (entry.kind === "undo") this.#answered.delete(entry.pick);
      else this.#answered.add(entry.pick);
    }
    outbox.deliver();
    this.#refresh();
  }

  stop() {
    this.#release?.();
    this.#release = null;
    this.#held = [];
    this.draft = "";
    this.#update();
  }

  /** Answer the card on screen with `{kind: "label", score, milliseconds}` or `{kind: "skip", milliseconds}`. */
  answer(fields) {
    const card = this.#held.shift();
    const entry = { uuid: crypto.randomUUID(), pick: card.pick, ...fields };
    this.#answered.add(card.pick);
    this.#remember([...this.#history, { card, entry }]);
    this.draft = "";
    this.#send(entry, () => this.#reopen(entry));
  }

  /** Withdraw the last answer and bring its frame back, with the withdrawn score ready to be corrected. */
  undo() {
    const answer = this.#history.at(-1);
    const { card, entry } = answer;
    this.#reopen(entry);
    this.#held = [card, ...this.#held.filter(({ pick }) => pick !== card.pick)];
    this.draft = entry.score ?? "";
    this.#send({ uuid: crypto.randomUUID(), kind: "undo", pick: card.pick, undoes: entry.uuid }, () => {});
  }

  /** The coder has seen that this entry was rejected. */
  dismiss(row) {
    return outbox.discard(row);
  }

  get #name() {
    return `annotator-history ${this.#study} ${this.#coder}`;
  }

  get #rows() {
    return outbox.rows.filter((row) => row.study === this.#study);
  }

  #urls({ pick, reference }) {
    const base = `/api/studies/${this.#study}`;
    return [`${base}/stills/${pick}`, ...(reference === null ? [] : [`${base}/references/${reference}`])];
  }

  #send(entry, onFault) {
    outbox
      .add(this.#study, this.#coder, entry)
      .then(
        () => (this.fault = null),
        (error) => {
          this.fault = error;
          onFault();
        },
      )
      .finally(() => this.#update());
    this.#update();
  }

  /** An answer that did not stand leaves its frame open again. */
  #reopen(entry) {
    this.#answered.delete(entry.pick);
    this.#remember(this.#history.filter((answer) => answer.entry.uuid !== entry.uuid));
  }

  #remember(history) {
    this.#history = history.slice(-UNDO_DEPTH);
    sessionStorage.setItem(this.#name, JSON.stringify(this.#history));
  }

  /** Fetch the queue, one request at a time so that an old answer never overtakes a newer one. */
  async #refresh() {
    this.#stale = true;
    if (this.#refreshing) return;
    this.#refreshing = true;
    clearTimeout(this.#timer);
    while (this.#stale && this.active) {
      this.#stale = false;
      try {
        const response = await fetch(`/api/studies/${this.#study}/queue`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
        this.reachable = response.ok;
        if (response.ok) this.queue = await response.json();
      } catch {
        this.reachable = false;
      }
      this.#update();
    }
    this.#refreshing = false;
    const waiting = !this.card || this.queue?.preparing;
    if (this.active) this.#timer = setTimeout(() => this.#refresh(), waiting ? POLL_MS.waiting : POLL_MS.coding);
  }

  #update() {
    for (const { entry } of this.rejected) {
      if (this.#seenRejections.has(entry.uuid)) continue;
      this.#seenRejections.add(entry.uuid);
      if (this.#history.some((answer) => answer.entry.uuid === entry.uuid)) this.#reopen(entry);
    }
    if (this.active) this.#deal();
    else this.#pictures.want([]);
    this.dispatchEvent(new Event("change"));
  }

  #deal() {
    const open = ({ pick }) => !this.#answered.has(pick) && !this.#held.some((card) => card.pick === pick);
    const latest = this.queue?.cards.filter(open) ?? [];
    const loaded = (card) => this.#urls(card).every((url) => this.#pictures.get(url));
    this.#upcoming = this.#upcoming.filter(open);
    if (!this.#upcoming.length || latest.slice(0, READY_AHEAD).every(loaded)) this.#upcoming = [...latest];
    if (!this.card && this.#upcoming.length) this.#held.push(this.#upcoming.shift());
    const undoable = this.#history.slice(-2).map(({ card }) => card);
    const soon = [...latest.slice(0, READY_AHEAD), ...this.#upcoming.slice(0, READY_AHEAD)];
    const wanted = [...this.#held, ...soon, ...undoable, ...latest, ...this.#upcoming];
    this.#pictures.want(wanted.flatMap((card) => this.#urls(card)));
  }
}
