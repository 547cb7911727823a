// Starts the page from what is inside this one file, and lends it what only a script can reach.

const host = {
  /** @type {WebAssembly.Module | undefined} */
  module: undefined,
  workerUrl: "",

  /**
   * The file that the element with this id holds in base64.
   * @param {string} id
   * @returns {Blob | undefined}
   */
  embedded(id) {
    const holder = document.getElementById(id);
    if (!holder) return undefined;
    const text = atob(holder.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new Blob([bytes]);
  },

  /**
   * A new worker that runs the same compiled module as the page.
   * @returns {Worker}
   */
  spawn() {
    const worker = new Worker(host.workerUrl);
    worker.postMessage(host.module);
    return worker;
  },

  /**
   * This page as it was before it started, without any data that it holds.
   * @returns {string}
   */
  bare() {
    const page = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
    page.removeAttribute("data-theme");
    page.querySelector("body")?.removeAttribute("aria-busy");
    page.querySelector("#app")?.replaceChildren();
    for (const old of page.querySelectorAll("#saved-data, #saved-view")) old.remove();
    return `<!doctype html>\n${page.outerHTML}`;
  },
};

/** @returns {Promise<void>} */
async function boot() {
  const unpacked = host.embedded("module")?.stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = await new Response(unpacked).arrayBuffer();
  host.module = await WebAssembly.compile(bytes);
  const glue = document.getElementById("glue")?.textContent;
  const start = "onmessage = ({ data }) => { wasm_bindgen.initSync({ module: data }); wasm_bindgen.serve(); };";
  host.workerUrl = URL.createObjectURL(new Blob([`${glue}\n${start}`], { type: "text/javascript" }));
  await wasm_bindgen({ module_or_path: host.module });
  wasm_bindgen.start();
}

boot().catch((error) => {
  const message = document.createElement("p");
  message.className = "fallback";
  message.textContent = `Crosstab could not start (${error}). Use a current Chrome, Edge, Firefox or Safari.`;
  document.body.prepend(message);
});
