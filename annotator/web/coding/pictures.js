// Pictures fetched and decoded ahead of need, so that showing the next one is a single draw.

// Browsers allow six connections to a server; labels and the queue must always find one free.
const AT_ONCE = 2;
const TIMEOUT_MS = 20_000;
const RETRY_MS = { unreachable: 1000, unreadable: 15_000 };

export class Pictures {
  #wanted = [];
  #loading = new Set();
  #loaded = new Map();
  #onLoad;

  constructor(onLoad) {
    this.#onLoad = onLoad;
  }

  /** `{bitmap}`, `{problem: "unreachable" | "unreadable"}`, or undefined until the first attempt has ended. */
  get(url) {
    return this.#loaded.get(url);
  }

  /** Keep these pictures and no others, fetching the missing ones in this order. */
  want(urls) {
    this.#wanted = urls;
    for (const [url, picture] of this.#loaded) {
      if (urls.includes(url)) continue;
      picture.bitmap?.close();
      this.#loaded.delete(url);
    }
    this.#fetchMore();
  }

  #fetchMore() {
    for (const url of this.#wanted) {
      if (this.#loading.size >= AT_ONCE) return;
      const known = this.#loaded.get(url);
      const due = !known || (known.problem && performance.now() > known.retryAt);
      if (due && !this.#loading.has(url)) this.#fetch(url);
    }
  }

  async #fetch(url) {
    this.#loading.add(url);
    const picture = await load(url);
    if (picture.problem) picture.retryAt = performance.now() + RETRY_MS[picture.problem];
    this.#loaded.set(url, picture);
    this.#loading.delete(url);
    this.#onLoad();
  }
}

async function load(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) return { problem: "unreadable" };
    return { bitmap: await createImageBitmap(await response.blob()) };
  } catch (error) {
    return { problem: error instanceof TypeError ? "unreachable" : "unreadable" };
  }
}
