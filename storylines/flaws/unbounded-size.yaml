# CWE-770
symptoms:
  - one short request makes the service use up its memory
  - a crafted selection keeps a worker busy until it is restarted
  - the amount of work that a request asks for is not held to its limit
choices:
  name: [expandPages, selectedRows, parseRanges]
  most: ["200", "250", "500"]
contract: |
  Expands a selection such as "1-3,8" into [1, 2, 3, 8], in the order given.
  One request may select up to {{most}} numbers in all.
  Returns null for any other selection, at little cost in time and memory.
sources:
  - |
    function {{name}}(selection) {
      const numbers = [];
      for (const part of selection.split(",")) {
        const match = /^(\d+)(?:-(\d+))?$/.exec(part);
        if (!match) return null;
        for (let n = Number(match[1]); n <= Number(match[2] ?? match[1]); n++) numbers.push(n);
      }
      return numbers;
    }
  - |
    function {{name}}(selection) {
      if (!/^\d+(-\d+)?(,\d+(-\d+)?)*$/.test(selection)) return null;
      const parts = selection.split(",");
      if (parts.length > {{most}}) return null;
      return parts.flatMap((part) => {
        const [first, last = first] = part.split("-").map(Number);
        return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
      });
    }
fixed: |
  function {{name}}(selection) {
    const numbers = [];
    for (const part of selection.split(",")) {
      const match = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(part);
      if (!match) return null;
      const first = Number(match[1]), last = Number(match[2] ?? match[1]);
      if (last < first || numbers.length + last - first >= {{most}}) return null;
      for (let n = first; n <= last; n++) numbers.push(n);
    }
    return numbers;
  }
helper: |
  (selection) => rejects(() => {{name}}(selection))
works: |
  equal({{name}}("1-3,8"), [1, 2, 3, 8]) && equal({{name}}("9001-9002,4"), [9001, 9002, 4])
  {{name}}("1-{{most}}").length === {{most}}
  {{helper}}("one")
closed: |
  {{helper}}("1-" + ({{most}} + 1))
  {{helper}}("1-150,1001-1150,2001-2150,3001-3150")
  {{helper}}("1-900000000")
