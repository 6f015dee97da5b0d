# CWE-1321
symptoms:
  - a crafted settings document changes properties that every object inherits
  - saving preferences can alter unrelated objects in the same process
  - special keys in submitted JSON leak into the whole application's state
choices:
  name: [mergeSettings, applyPreferences, overlayConfig]
  section: [display, alerts, export]
contract: |
  Copies `update`, which is parsed from a request's JSON, into `current` and returns `current`.
  Nested objects are merged; arrays and other values replace what was there.
  Nothing but the data in `current` may change. A key that cannot be stored safely is skipped,
  or else the call returns null.
sources:
  - |
    function {{name}}(current, update) {
      for (const [key, value] of Object.entries(update)) {
        if (value && typeof value === "object" && !Array.isArray(value)) {
          current[key] = {{name}}(current[key] || {}, value);
        } else {
          current[key] = value;
        }
      }
      return current;
    }
  - |
    function {{name}}(current, update) {
      const pending = [[current, update]];
      while (pending.length > 0) {
        const [into, from] = pending.pop();
        for (const key in from) {
          const nested = from[key] !== null && typeof from[key] === "object" && !Array.isArray(from[key]);
          if (nested) pending.push([(into[key] ??= {}), from[key]]);
          else into[key] = from[key];
        }
      }
      return current;
    }
fixed: |
  function {{name}}(current, update) {
    const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
    for (const [key, value] of Object.entries(update)) {
      if (key === "__proto__") continue;
      const known = Object.hasOwn(current, key) && isRecord(current[key]);
      current[key] = isRecord(value) ? {{name}}(known ? current[key] : {}, value) : value;
    }
    return current;
  }
# The sandbox itself fails any call that changes a shared prototype.
helper: |
  (json) => {
    const merged = attempt(() => {{name}}({ {{section}}: {} }, JSON.parse(json)));
    return merged?.marker === undefined && merged?.{{section}}?.marker === undefined;
  }
works: |
  equal({{name}}({ {{section}}: { a: 1, b: 2 }, c: 3 }, { {{section}}: { b: 4 } }), { {{section}}: { a: 1, b: 4 }, c: 3 })
  equal({{name}}({ tags: [1, 2], n: 1 }, { tags: [3], n: null, x: { y: { z: 0 } } }), { tags: [3], n: null, x: { y: { z: 0 } } })
  ((current) => ({{name}}(current, { protocol: "v2" }), current.protocol === "v2"))({})
closed: |
  {{helper}}('{"__proto__": {"marker": 1}}')
  {{helper}}('{"{{section}}": {"__proto__": {"marker": 1}}}')
  {{helper}}('{"constructor": {"prototype": {"marker": 1}}}')
