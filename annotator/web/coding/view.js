// Draws the deck's state. Text reaches the page only as text nodes, never as HTML.

const NO_PICTURE = {
  unreachable: "This picture has not arrived, and the server is not answering.\nIt will appear when the server is back.",
  unreadable: "This picture cannot be read: its media file has moved or changed, and the terminal names it.\nPut it back or add it again from its new place. Pressing / skips the frame for good.",
};

export class View {
  #root;
  #scheme;
  #painted = new Map();
  #problems = "";

  constructor(root, { name, synthetic, coder, scheme, rules }) {
    this.#root = root;
    this.#scheme = new Set(scheme);
    this.part("study").textContent = name;
    this.part("synthetic").hidden = !synthetic;
    this.part("coder").textContent = `Coder: ${coder}`;
    if (/Mac/.test(navigator.userAgent)) this.part("undo-key").textContent = "⌘ Z";
    const groups = Map.groupBy(scheme, (number) => rules.codes[number].group);
    this.part("scheme").replaceChildren(
      ...[...groups].flatMap(([group, numbers]) => [
        element("h3", {}, group.replaceAll("_", " ")),
        element("ul", {}, ...numbers.map((n) => element("li", { value: n }, element("b", {}, n), rules.codes[n].name))),
      ]),
    );
  }

  part(id) {
    return this.#root.querySelector(`#${id}`);
  }

  show(deck) {
    this.#showPictures(deck);
    this.#showProgress(deck);
    this.#showSaving(deck);
    this.#showCurtain(deck);
    this.#showProblems(deck);
    this.part("save").disabled = !deck.face?.bitmap;
    this.part("skip").disabled = !deck.face;
    this.part("undo").disabled = !deck.active || !deck.last;
  }

  /** Name each code of a score that can be saved. */
  showActions(actions) {
    const chips = actions.map(({ token, number, name }) => {
      const outside = !this.#scheme.has(number);
      const words = outside ? ` ${name} (not in the scheme)` : ` ${name}`;
      return element("span", { className: outside ? "chip outside" : "chip" }, element("b", {}, token), words);
    });
    const neutral = element("span", { className: "chip" }, element("b", {}, "0"), " nothing active");
    this.#read("plain", chips.length ? chips : [neutral], actions);
  }

  /** Say something under the entry, in the tone "plain", "doubt" or "refusal". */
  say(tone, text) {
    this.#read(tone, [text], []);
  }

  #read(tone, content, actions) {
    this.part("reading").dataset.tone = tone;
    this.part("reading").replaceChildren(...content);
    this.part("score").ariaInvalid = String(tone === "refusal");
    for (const item of this.part("scheme").querySelectorAll("li")) {
      item.classList.toggle("typed", actions.some(({ number }) => number === item.value));
    }
  }

  #showPictures({ card, face, reference }) {
    this.#paint("face", face?.bitmap, face ? NO_PICTURE[face.problem] : "Loading…");
    const missing = card?.reference === null ? "There are too few other pictures of this person to compare with." : "Loading…";
    this.#paint("reference", reference?.bitmap, reference?.problem ? "The typical face could not be loaded." : missing);
  }

  #paint(id, bitmap, note) {
    this.part(`${id}-note`).textContent = bitmap ? "" : note;
    if (this.#painted.get(id) === bitmap) return;
    this.#painted.set(id, bitmap);
    const canvas = this.part(id);
    // Setting the size also clears the canvas, so one frame's picture never stands in for another's.
    canvas.width = bitmap?.width ?? 1;
    canvas.height = bitmap?.height ?? 1;
    if (bitmap) canvas.getContext("2d").drawImage(bitmap, 0, 0);
  }

  #showProgress({ card, queue }) {
    this.part("round").textContent = card ? `Round ${card.round} · ${card.position} of ${card.round_size}` : "";
    const ticks = Array.from({ length: card?.round_size ?? 0 }, (_, index) => {
      const place = Math.sign(index + 1 - card.position);
      return element("i", { className: ["done", "now", ""][place + 1] });
    });
    this.part("ticks").replaceChildren(...ticks);
    if (!queue) return;
    this.part("labels").textContent = count(queue.labels, "label");
    const model = queue.model === null ? "No model yet" : `Model ${queue.model}`;
    const activity = queue.failed ? " · training failed" : queue.preparing ? " · updating" : "";
    this.part("model").textContent = model + activity;
  }

  #showSaving({ pending, rejected, reachable, fault }) {
    let [state, text] = ["saved", "All saved"];
    if (pending) [state, text] = ["saving", `Saving ${pending}…`];
    if (!reachable) [state, text] = ["offline", `Server away · ${pending ? `${pending} kept in this browser` : "all saved"}`];
    else if (rejected.length || fault) [state, text] = ["rejected", `${rejected.length || 1} not saved`];
    const saved = this.part("saved");
    saved.dataset.state = state;
    if (saved.textContent !== text) saved.textContent = text;
  }

  #showCurtain(deck) {
    this.part("curtain").hidden = Boolean(deck.card);
    this.part("take").hidden = deck.active;
    [this.part("curtain-title").textContent, this.part("curtain-text").textContent] = whyNoCard(deck);
  }

  #showProblems(deck) {
    // Rebuilt only on a change, or a button could be replaced in the middle of a click.
    const problems = [deck.fault, ...deck.rejected.map((row) => row.sequence)].join();
    if (problems === this.#problems) return;
    this.#problems = problems;
    const items = deck.rejected.map((row) => {
      const what = row.entry.kind === "label" ? `The score ${row.entry.score}` : `The ${row.entry.kind}`;
      const dismiss = element("button", { type: "button", onclick: () => deck.dismiss(row) }, "Dismiss");
      return element("li", {}, `${what} was not saved. ${row.error}`, dismiss);
    });
    if (deck.fault) {
      const remedy = "Free some disk space, or allow this site to store data.";
      items.push(element("li", {}, `This browser cannot store answers (${deck.fault.name}). ${remedy}`));
    }
    this.part("problems").replaceChildren(...items);
  }
}

function whyNoCard({ active, reachable, queue, pending }) {
  if (!active) return ["Coding has moved to another tab", "Only one tab codes a study at a time, so no frame is coded twice."];
  if (!reachable) return ["The server is not answering", "Your answers are kept in this browser. Start Annotator again and coding goes on."];
  if (queue?.failed) return ["The next round could not be prepared", "The Study page gives the reason. Your labels are safe."];
  if (!queue || queue.preparing || pending) return ["Choosing the next round…", "The first round after adding media takes the longest."];
  return ["Nothing is left to code", "Every face has been answered. Add more media to go on."];
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
