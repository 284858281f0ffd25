// The coding screen: keys in, answers out. A key counts only for a frame that the coder can see.

import { Deck } from "./deck.js";
import { checkScore } from "./notation.js";
import { View } from "./view.js";

const HINT = "Join codes with + or a space, and type 0 if nothing is active.";
const NOT_DRAWN = "That key was ignored, because no face was on screen yet.";
const KEYS_LOST = "Some keys came before this face and were ignored. Check the score, then press Enter again.";
const UNFINISHED = /[\s+,]+$/;

const decks = new Map();
let current = null;

// Streamlit takes C and R for itself, and FACS needs both. This module runs once, so these listeners are added once.
for (const type of ["keydown", "keypress", "keyup"]) {
  addEventListener(type, (event) => current?.onKey(event), { capture: true });
}

/** Streamlit calls this again whenever the data change, without calling the clean-up first. */
export default function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".screen");
  const name = JSON.stringify([data.study, data.coder]);
  if (!decks.has(name)) decks.set(name, new Deck(data.study, data.coder));
  const deck = decks.get(name);
  if (current?.root !== root || current.deck !== deck) {
    current?.close({ keepDeck: current.deck === deck });
    current = new Screen(root, deck, data);
  }
  const screen = current;
  return () => {
    if (current !== screen) return;
    current = null;
    screen.close({ keepDeck: false });
  };
}

class Screen {
  #view;
  #rules;
  #input;
  #listening = new AbortController();
  #showing = {}; // the card and picture last drawn
  #visibleSince = null; // when they reached the screen; null until they have
  #keysLost = false;

  constructor(root, deck, data) {
    this.root = root;
    this.deck = deck;
    this.#rules = data.rules;
    this.#view = new View(root, data);
    this.#input = this.#view.part("score");

    const on = (target, type, listener) => target.addEventListener(type, listener, { signal: this.#listening.signal });
    const onClick = (id, action) => on(this.#view.part(id), "click", () => (action(), this.#input.focus()));
    on(deck, "change", () => this.#draw());
    on(this.#input, "beforeinput", (event) => this.#faceVisible || this.#ignore(event));
    on(this.#input, "input", () => this.#read());
    onClick("save", () => this.#save());
    onClick("skip", () => this.#skip());
    onClick("undo", () => this.#undo());
    onClick("take", () => deck.start());

    deck.start();
    this.#draw();
    this.#read();
    this.#input.focus();
  }

  close({ keepDeck }) {
    this.#listening.abort();
    if (!keepDeck) this.deck.stop();
  }

  onKey(event) {
    const target = event.composedPath()[0];
    const command = event.ctrlKey || event.metaKey;
    const undo = command && !event.shiftKey && event.key.toLowerCase() === "z";
    const typing = !command && (event.key.length === 1 || event.key === "Backspace");
    // Enter and the space bar still work a button or link that the coder has moved to.
    const activating = ["Enter", " "].includes(event.key) && target.closest?.("button, a, [role^=menuitem]");
    if (!this.root.isConnected || activating || !(typing || undo || event.key === "Enter" || target === this.#input)) return;
    event.stopImmediatePropagation();
    if (event.type !== "keydown" || event.isComposing) return;

    const action = undo ? this.#undo : { Enter: this.#save, "/": this.#skip, Escape: this.#clear }[event.key];
    if (action) {
      event.preventDefault();
      if (!event.repeat) action.call(this);
    } else if (event.repeat && event.key.length === 1) {
      event.preventDefault();
    }
    if (event.key !== "Tab") this.#input.focus();
  }

  get #faceVisible() {
    return this.#visibleSince !== null && Boolean(this.#showing.face.bitmap);
  }

  #draw() {
    const { card, face, draft } = this.deck;
    this.#view.show(this.deck);
    if (card === this.#showing.card && face === this.#showing.face) return;
    const showing = (this.#showing = { card, face });
    this.#visibleSince = null;
    delete this.root.dataset.pick;
    this.#input.value = draft;
    this.#input.select();
    this.#read();
    if (!face) return;
    requestAnimationFrame(() => {
      if (this.#showing !== showing) return;
      this.#visibleSince = performance.now();
      this.root.dataset.pick = card.pick;
    });
  }

  /** Check the entry as it stands. A score still being typed gets a doubt; only Enter gets a refusal. */
  #read() {
    this.deck.draft = this.#input.value;
    const text = this.#input.value.replace(UNFINISHED, "");
    const { last } = this.deck;
    if (!text) return this.#view.say("plain", last ? `Last: ${last.score ?? "skipped"}. ${HINT}` : HINT);
    const checked = checkScore(text, this.#rules);
    if (checked.ok) this.#view.showActions(checked.actions);
    else this.#view.say("doubt", checked.reason);
  }

  #ignore(event) {
    event.preventDefault();
    this.#keysLost = true;
    this.#view.say("refusal", NOT_DRAWN);
  }

  #save() {
    if (!this.#faceVisible) return this.#view.say("refusal", NOT_DRAWN);
    // With its first key ignored, 12 reads as 2: a legal score, and a wrong one.
    if (this.#keysLost) {
      this.#keysLost = false;
      this.#input.select();
      return this.#view.say("refusal", KEYS_LOST);
    }
    const checked = checkScore(this.#input.value, this.#rules);
    if (checked.ok) this.#answer({ kind: "label", score: checked.score });
    else this.#view.say("refusal", checked.reason);
  }

  #skip() {
    if (this.#visibleSince === null) this.#view.say("refusal", NOT_DRAWN);
    else if (this.#input.value) this.#view.say("refusal", "To skip this face, first clear the score with Esc.");
    else this.#answer({ kind: "skip" });
  }

  #answer(fields) {
    this.#keysLost = false;
    this.deck.answer({ ...fields, milliseconds: Math.round(performance.now() - this.#visibleSince) });
  }

  #undo() {
    if (!this.deck.active || !this.deck.last) return this.#view.say("refusal", "There is nothing to undo.");
    this.#keysLost = false;
    this.deck.undo();
  }

  #clear() {
    this.#keysLost = false;
    this.#input.value = "";
    this.#read();
  }
}
