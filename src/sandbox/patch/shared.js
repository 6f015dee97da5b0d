// Runs first in both engines: sets up the globals, and gives the functions by which values cross as text.
(parseUrl) => {
  for (const name of ["Date", "performance", "WeakRef", "FinalizationRegistry", "Atomics", "SharedArrayBuffer"]) {
    delete globalThis[name];
  }
  delete Math.random;

  const silent = () => {};
  globalThis.console = { log: silent, info: silent, warn: silent, error: silent, debug: silent };

  // Parsing with URL is the usual fix for a flawed check of an address, so it must not fail here.
  globalThis.URL = class URL {
    constructor(address, base) {
      const parts = parseUrl(String(address), base === undefined ? undefined : String(base));
      if (!parts) throw new TypeError("Invalid URL");
      Object.freeze(Object.assign(this, parts));
    }
    static canParse(address, base) { return URL.parse(address, base) !== null; }
    static parse(address, base) { try { return new URL(address, base); } catch { return null; } }
    toString() { return this.href; }
  };

  // Taken now and used without any method call, since a patch may replace whatever it can reach.
  const { stringify, parse } = JSON;
  const { isArray } = Array;
  const { defineProperty } = Object;
  const tagOf = Function.prototype.call.bind(Object.prototype.toString);
  const toNumber = Number;

  // JSON alone would lose undefined, NaN and inherited properties, and would obey toJSON.
  function encode(value) {
    if (value === undefined) return '["undefined"]';
    if (value === null || typeof value === "string" || typeof value === "boolean") return stringify(value);
    if (typeof value === "number") return `["number","${value}"]`;
    if (typeof value !== "object" || !(isArray(value) || tagOf(value) === "[object Object]")) {
      throw new TypeError("only plain data can cross");
    }
    let text = isArray(value) ? `["array",${+value.length}` : '["object",0';
    for (const key in value) text += `,${stringify(key)},${encode(value[key])}`;
    return text + "]";
  }

  function put(target, key, value) {
    defineProperty(target, key, { __proto__: null, value, writable: true, enumerable: true, configurable: true });
  }

  function build(node) {
    if (!isArray(node)) return node;
    if (node[0] === "undefined") return undefined;
    if (node[0] === "number") return toNumber(node[1]);
    const value = node[0] === "array" ? [] : {};
    if (isArray(value)) value.length = node[1];
    for (let at = 2; at < node.length; at += 2) put(value, node[at], build(node[at + 1]));
    return value;
  }

  return { encode, decode: (text) => build(parse(text)), put };
}
