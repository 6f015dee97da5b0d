// Runs in a test's engine before the test: defines the helpers, and a stand-in that calls the patch.
// It gives a function that says whether every call crossed, so that no `catch` in a test can hide one that did not.
({ encode, decode, put }, name, callPatch) => {
  class Refusal extends Error {}
  const isObject = (value) => typeof value === "object" && value !== null;
  const alike = (one, other) => isObject(one) && isObject(other) && Array.isArray(one) === Array.isArray(other);
  let unanswered = 0;

  function copyBack(target, changed) {
    for (const key of Object.keys(target)) if (!Object.hasOwn(changed, key)) delete target[key];
    if (Array.isArray(target) && target.length !== changed.length) target.length = changed.length;
    for (const [key, value] of Object.entries(changed)) {
      const known = Object.hasOwn(target, key);
      if (known && alike(target[key], value)) copyBack(target[key], value);
      else if (!known || !Object.is(target[key], value)) put(target, key, value);
    }
  }

  globalThis.equal = function equal(one, other) {
    if (!alike(one, other)) return one === other || Object.is(one, other);
    const keys = Reflect.ownKeys(one);
    const matches = (key) => Object.hasOwn(other, key) && equal(one[key], other[key]);
    return keys.length === Reflect.ownKeys(other).length && keys.every(matches);
  };

  // Only the patch can refuse: a slip in the test itself still throws.
  globalThis.attempt = (action) => {
    try {
      return action() ?? null;
    } catch (error) {
      if (error instanceof Refusal) return null;
      throw error;
    }
  };

  globalThis.rejects = (action) => attempt(action) === null;

  globalThis[name] = (...values) => {
    unanswered++;
    const [threw, result, changed] = decode(callPatch(encode(values)));
    copyBack(values, changed);
    unanswered--;
    if (threw) throw new Refusal(`${name} threw`);
    return result;
  };

  return () => unanswered === 0;
}
