// Runs in the patch's engine before the patch. `__call` answers [threw, result, arguments], or null to fail the test.
({ encode, decode }) => {
  const { ownKeys, getOwnPropertyDescriptor, apply } = Reflect;
  const { is } = Object;
  const shared = [Object, Object.prototype, Array.prototype, Function.prototype];
  const internalError = InternalError.prototype;
  const rangeError = RangeError.prototype;
  const tooMuch = { __proto__: null, "Maximum call stack size exceeded": 1, "invalid string length": 1 };
  const prototypeOf = Object.getPrototypeOf;

  function snapshot() {
    const seen = { __proto__: null, length: 0 };
    for (let at = 0; at < shared.length; at++) {
      const keys = ownKeys(shared[at]);
      for (let key = 0; key < keys.length; key++) {
        seen[seen.length++] = keys[key];
        seen[seen.length++] = getOwnPropertyDescriptor(shared[at], keys[key]).value;
      }
    }
    return seen;
  }

  function unchanged(before) {
    const after = snapshot();
    for (let at = 0; at < before.length; at++) if (!is(before[at], after[at])) return false;
    return before.length === after.length;
  }

  // Running out of stack or memory is no way to refuse. With no memory left for an error, the engine throws null.
  function isExhaustion(error) {
    if (error === null || error === undefined) return true;
    const kind = prototypeOf(error);
    return kind === internalError || (kind === rangeError && error.message in tooMuch);
  }

  function call(patched, request) {
    const values = decode(request);
    const before = snapshot();
    let threw = false;
    let result;
    try {
      result = apply(patched, undefined, values);
    } catch (error) {
      if (isExhaustion(error)) throw error;
      threw = true;
    }
    try {
      const reply = encode([threw, result, values]);
      return unchanged(before) ? reply : null;
    } catch {
      return null;
    }
  }

  Object.defineProperty(globalThis, "__call", { value: call });
  globalThis.module = { exports: {} };
  globalThis.exports = module.exports;
}
