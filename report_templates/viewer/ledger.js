// The ledger, in blocks of whole lines that come from this page or from the file, and the check of its chain.

const MOST_CACHED_BYTES = 160 * 2 ** 20;

function unpacked(element) {
  const packed = element.textContent;
  const bytes = Uint8Array.fromBase64?.(packed) ?? Uint8Array.from(atob(packed), letter => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

async function sha256(line) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(line)));
  return Array.from(digest, byte => HEX[byte]).join("");
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

/** Sends `change` as the check of the chain goes on. */
class Ledger extends EventTarget {
  #blocks = [];
  #cache = new Map();
  #file;
  /** Every entry from this one on has the hash that the next one names, and the last has the head. */
  chainedFrom;
  /** Why the check stopped short, if it did. */
  fault;

  constructor({ entries, head }, file) {
    super();
    Object.assign(this, { entries, head, chainedFrom: entries, bytes: 0 });
    let first = 0;
    for (const element of document.querySelectorAll("script[data-lines]")) {
      const [lines, bytes] = [Number(element.dataset.lines), Number(element.dataset.bytes)];
      this.#blocks.push({ element, first, start: this.bytes, bytes });
      first += lines;
      this.bytes += bytes;
    }
    this.#file = file;
    this.isAtHand = Boolean(file) || this.#blocks.every(block => block.element.firstChild);
    if (file && file.size !== this.bytes) this.fault = `this file has ${count(file.size, "byte")}, and the run's ledger has ${number(this.bytes)}`;
  }

  #lines(block) {
    const lines = this.#cache.get(block) ?? this.#read(block);
    this.#cache.delete(block);
    this.#cache.set(block, lines);
    const held = () => [...this.#cache.keys()].reduce((sum, each) => sum + each.bytes, 0);
    while (this.#cache.size > 1 && held() > MOST_CACHED_BYTES) this.#cache.delete(this.#cache.keys().next().value);
    return lines;
  }

  async #read(block) {
    const source = this.#file?.slice(block.start, block.start + block.bytes) ?? unpacked(block.element);
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await source.arrayBuffer()).split("\n").slice(0, -1);
  }

  async line(seq) {
    const block = this.#blocks.findLast(each => each.first <= seq);
    const line = block && (await this.#lines(block))[seq - block.first];
    if (line === undefined) throw new Error(`the ledger has no entry ${seq}`);
    return line;
  }

  /** The numbers of the lines that pass the test, or nothing once they are no longer wanted. */
  async find(passes, isWanted) {
    const found = [];
    for (const [position, block] of this.#blocks.entries()) {
      for (const next of this.#blocks.slice(position + 1, position + 3)) this.#lines(next).catch(() => {});
      (await this.#lines(block)).forEach((line, offset) => passes(line, block.first + offset) && found.push(block.first + offset));
      if (!isWanted()) return undefined;
    }
    return found;
  }

  /** From the head backwards, since only that ties a line to the head. It hashes the very lines that are shown. */
  async check() {
    let expected = this.head;
    try {
      if (!crypto.subtle) throw new Error("this browser hashes only for a page on a disk or under https");
      for (const block of this.fault ? [] : this.#blocks.toReversed()) {
        const lines = await this.#lines(block);
        const hashes = await Promise.all(lines.map(sha256));
        for (let offset = lines.length - 1; offset >= 0; offset--) {
          const [seq, entry] = [this.chainedFrom - 1, parsed(lines[offset])];
          if (hashes[offset] !== expected || entry?.seq !== seq || block.first + offset !== seq) {
            throw new Error(`entry ${seq} does not have the hash that ${seq + 1 < this.entries ? `entry ${seq + 1}` : "the head"} names`);
          }
          [expected, this.chainedFrom] = [entry.prev, seq];
        }
        this.dispatchEvent(new Event("change"));
      }
      if (this.chainedFrom > 0) this.fault ??= `entry ${this.chainedFrom - 1} is missing`;
    } catch (error) {
      this.fault = error.message;
    }
    this.dispatchEvent(new Event("change"));
  }
}

/** Finds words as a person types them, though JSON has escaped them once, or in a reply more often. */
function wordsPattern(words) {
  const spelt = letter => {
    if (/\s/.test(letter)) return String.raw`(?:\s|\\{1,8}[nrt])+`;
    if (letter === "\\") return String.raw`\\{1,8}`;
    if (letter === '"' || letter === "/") return String.raw`\\{0,7}${letter}`;
    if (/[\w-]/.test(letter)) return letter;
    const units = letter.split("").map(unit => unit.charCodeAt(0).toString(16).padStart(4, "0"));
    return `(?:${units.map(unit => `\\u${unit}`).join("")}|${units.map(unit => String.raw`\\{1,4}u${unit}`).join("")})`;
  };
  const tidy = words.trim().slice(0, 500).replace(/\s+/g, " ").replace(/\\+/g, "\\");
  return new RegExp(Array.from(tidy, spelt).join(""), "i");
}

