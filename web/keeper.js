// Holds on to the user's files: against their changing on disk, and across a reload.
/* exported keeper */

/** The most that is copied of one file and of one drop. The rest is read where it lies. */
const LARGEST_COPY = 16 << 20;
const COPIED_BYTES = 256 << 20;
/**
 * Nothing tells a page that its tab has closed, so a later visit deletes what is this old. Until then it
 * is encrypted, with a key that only the tab has.
 */
const KEPT_MILLISECONDS = 24 * 3600 * 1000;
/** How much is encrypted at a time. */
const PIECE_BYTES = 16 << 20;

/**
 * FNV-1a over 32-bit words. It is never 0, which stands for no checksum.
 * @param {ArrayBuffer} buffer
 */
function digest(buffer) {
  const words = new Int32Array(buffer, 0, buffer.byteLength >> 2);
  let hash = 0x811c9dc5;
  for (const part of [words, new Uint8Array(buffer, words.byteLength)]) {
    for (let at = 0; at < part.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ part[at], 0x01000193);
  }
  return hash >>> 0 || 1;
}

/**
 * Runs one transaction on the stored files. A record's key is the time of its writing.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 * @returns {Promise<T>}
 */
function stored(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("crosstab");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const request = use(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/**
 * Encrypts or decrypts each piece. A key serves one record, so a piece's index is nonce enough.
 * @param {"encrypt" | "decrypt"} way
 * @param {number[]} secret
 * @param {Blob[]} pieces
 * @returns {Promise<Blob[]>}
 */
async function cipher(way, secret, pieces) {
  const key = await crypto.subtle.importKey("raw", new Uint8Array(secret), "AES-GCM", false, [way]);
  const done = [];
  for (const [index, piece] of pieces.entries()) {
    const iv = new Uint32Array([index, 0, 0]);
    done.push(new Blob([await crypto.subtle[way]({ name: "AES-GCM", iv }, key, await piece.arrayBuffer())]));
  }
  return done;
}

/** Tells this page's notes from those of another copy, or of an earlier report at the same path. */
const OWNER = `${location.pathname} ${digest(new TextEncoder().encode(
  ["saved-data", "saved-view"].map((id) => document.getElementById(id)?.textContent).join(),
).buffer)}`;

const keeper = {
  /** What a reload would lose. */
  atRisk: new Set(),
  writing: Promise.resolve(),
  /** The key of the record that this tab wrote, or 0. It deletes no other, since a copy of a tab starts with the first one's. */
  own: 0,

  /**
   * For each file, a copy in memory and its checksum, or else the file itself and 0.
   * @param {Blob[]} files
   * @returns {Promise<[Blob, number][]>}
   */
  async copy(files) {
    /** @type {[Blob, number][]} */
    const copies = files.map((file) => [file, 0]);
    let room = COPIED_BYTES;
    const wanted = copies.filter(([file]) => file.size <= LARGEST_COPY && (room -= file.size) >= 0).values();
    const work = async () => {
      for (const copy of wanted) {
        const bytes = await copy[0].arrayBuffer().catch(() => undefined);
        if (bytes) [copy[0], copy[1]] = [new Blob([bytes]), digest(bytes)];
      }
    };
    await Promise.all(Array.from({ length: 16 }, work));
    return copies;
  },

  /**
   * Whether a file is no longer what it was when it had this checksum. Chromium refuses to read
   * such a file, and Firefox gives its new bytes.
   * @param {Blob} file
   * @param {number} then
   * @returns {Promise<boolean>}
   */
  hasChanged(file, then) {
    return (then ? file : file.slice(0, 1)).arrayBuffer().then((now) => then !== 0 && digest(now) !== then, () => true);
  },

  /**
   * Stores files in place of the last ones. With no `blobs` they are too large, and a reload asks first.
   * @param {string} names empty if there are no files
   * @param {Blob[] | undefined} blobs
   */
  keepFiles(names, blobs) {
    const turn = Symbol();
    keeper.atRisk.add(turn);
    document.body.ariaBusy = "true";
    const write = async () => {
      const [old, key, secret] = [keeper.own, Date.now() + Math.random(), [...crypto.getRandomValues(new Uint8Array(32))]];
      if (names && blobs) {
        // A few blobs are stored much sooner than thousands.
        const [bytes, pieces] = [new Blob(blobs), [new Blob([JSON.stringify({ names, sizes: blobs.map((blob) => blob.size) })])]];
        for (let at = 0; at < bytes.size; at += PIECE_BYTES) pieces.push(bytes.slice(at, at + PIECE_BYTES));
        const encrypted = await cipher("encrypt", secret, pieces);
        await stored((store) => store.put(encrypted, key));
      }
      sessionStorage.setItem(`record ${OWNER}`, names ? JSON.stringify({ key, secret }) : "");
      keeper.own = names ? key : 0;
      if (old) await stored((store) => store.delete(old));
      return blobs !== undefined;
    };
    keeper.writing = keeper.writing.then(write).catch(() => !names).then((isSafe) => {
      keeper.atRisk[isSafe ? "delete" : "add"]("files");
      keeper.atRisk.delete(turn);
      document.body.ariaBusy = null;
    });
  },

  /** @param {string} edits empty if there are none */
  keepEdits(edits) {
    try {
      sessionStorage.setItem(`edits ${OWNER}`, edits);
      keeper.atRisk.delete("edits");
    } catch {
      keeper.atRisk[edits ? "add" : "delete"]("edits");
    }
  },

  /**
   * The edits, the names and the blobs that this tab kept. The names are null if its files are gone.
   * @returns {Promise<[string, string | null, Blob[]]>}
   */
  async restore() {
    const [edits, note, own] = ["edits", "record", "left"].map((part) => sessionStorage.getItem(`${part} ${OWNER}`) ?? "");
    keeper.own = Number(own);
    sessionStorage.removeItem(`left ${OWNER}`);
    const open = async () => {
      const { key, secret } = JSON.parse(note);
      const [head, ...pieces] = await cipher("decrypt", secret, await stored((store) => store.get(key)));
      const [{ names, sizes }, bytes] = [JSON.parse(await head.text()), new Blob(pieces)];
      let end = 0;
      return { names, blobs: sizes.map((/** @type {number} */ size) => bytes.slice(end, (end += size))) };
    };
    const { names, blobs } = note ? await open().catch(() => ({ names: null, blobs: [] })) : { names: "", blobs: [] };
    stored((store) => store.delete(IDBKeyRange.upperBound(Date.now() - KEPT_MILLISECONDS))).catch(() => {});
    return [edits, names, blobs];
  },
};

addEventListener("beforeunload", (event) => keeper.atRisk.size > 0 && event.preventDefault());
// Only a page that is gone hands its record on, so a copy of a tab that is still open gets none.
addEventListener("pagehide", () => keeper.own && sessionStorage.setItem(`left ${OWNER}`, String(keeper.own)));
addEventListener("pageshow", (event) => event.persisted && keeper.own && sessionStorage.removeItem(`left ${OWNER}`));
