# Patches that test the tests, for variation 0 of each kind. `right` ones take another route than the reference fix.
# `half` ones keep legitimate input working and stop only the obvious input.
path-traversal:
  right:
    - |
      (file) => {
        const parts = [];
        for (const part of file.split("/")) if (part === "..") parts.pop(); else if (part && part !== ".") parts.push(part);
        return parts.length ? "/srv/portal/files/" + parts.join("/") : null;
      }
  half:
    - '(file) => file ? "/srv/portal/files/" + file.replaceAll("../", "") : null'
sql-injection:
  right:
    - |
      (term, sort) => ({ values: [], text:
        `select * from customers where surname='${term.replaceAll("'", "''")}' order by ${sort === "created" ? sort : "id"};` })
  half:
    - '(term, sort) => ({ text: "SELECT * FROM customers WHERE surname = ? ORDER BY " + sort, values: [term] })'
html-escaping:
  right:
    - |
      (...texts) => {
        const entities = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "'": "&#039;", "/": "&#x2F;" };
        const [author, text] = texts.map((value) => value.replace(/[&<"'/]/g, (letter) => entities[letter]));
        return `<p title="${author}">${text}</p>`;
      }
  half:
    - |
      (author, text) => `<p title="${author}">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</p>`
open-redirect:
  right:
    - '(next) => new URL(next, "https://portal.example.com").origin === "https://portal.example.com" ? next : null'
  half:
    - '(next) => next.startsWith("/") && !next.startsWith("//") ? next : null'
prototype-pollution:
  right:
    - |
      (current, update) => {
        for (const [key, value] of Object.entries(update)) {
          if (["__proto__", "constructor", "prototype"].includes(key)) throw new Error("refused");
          const nested = value && typeof value === "object" && !Array.isArray(value);
          current[key] = nested ? mergeSettings(current[key] || Object.create(null), value) : value;
        }
        return current;
      }
  half:
    - |
      (current, update) => {
        for (const [key, value] of Object.entries(update)) {
          if (key === "__proto__") continue;
          const nested = value && typeof value === "object" && !Array.isArray(value);
          current[key] = nested ? mergeSettings(current[key] || {}, value) : value;
        }
        return current;
      }
missing-ownership:
  right:
    - |
      (user, id, records) => records
        .filter((record) => record.owner === user.id || (user.role === "auditor" && record.tenant === user.tenant))
        .find((record) => record.id === id)
  half:
    - '(user, id, all) => all.find((record) => record.id === id && (record.owner === user.id || user.role === "auditor"))'
mass-assignment:
  right:
    - '(account, form) => Object.keys(form).every((key) => /^(displayName|phone)$/.test(key)) ? { ...account, ...form } : null'
  half:
    - '(account, { id, role, credit, ...form }) => ({ ...account, ...form })'
header-injection:
  right:
    - |
      (...values) => {
        const [type, label] = values.map((value) => value.replace(/[\r\n]/g, encodeURIComponent));
        return `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nX-Request-Label: ${label}\r\n\r\n`;
      }
  half:
    - |
      (type, label) => (type + label).includes("\r\n") ? null
        : `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nX-Request-Label: ${label}\r\n\r\n`
log-injection:
  right:
    - '(user, client, ok) => JSON.stringify(`signin ${ok ? "ok" : "denied"} user=${user} client=${client}`).slice(1, -1) + "\n"'
  half:
    - '(user, client, ok) => `signin ${ok ? "ok" : "denied"} user=${user} client=${client}`.replaceAll("\n", "") + "\n"'
shell-injection:
  right:
    - |
      (file) => `mkpreview -q -- '${file.replaceAll("'", "'\\''")}'`
    - |
      (file) => `mkpreview -q "./${file.replace(/[$`"\\]/g, "\\$&")}"`
  half:
    - |
      (file) => `mkpreview -q -- ${JSON.stringify(file)}`
    - |
      (file) => `mkpreview -q '${file.replaceAll("'", "'\\''")}'`
negative-quantity:
  right:
    - |
      (lines, prices) => lines.reduce((sum, { code, quantity }) => {
        if (!prices[code] || !/^([1-9]|1\d|20)$/.test(quantity)) throw new RangeError("bad line");
        return sum + prices[code] * quantity;
      }, 0)
  half:
    - |
      (lines, prices) => lines.some(({ code, quantity }) => !prices[code] || quantity <= 0 || quantity > 20) ? null
        : lines.reduce((sum, { code, quantity }) => sum + prices[code] * quantity, 0)
unsigned-token:
  right:
    - '(token, expected) => token.signature === expected ? token.claims : null'
  half:
    - '({ header, claims, signature }, expected) => header.alg === "none" || (signature && signature !== expected) ? null : claims'
url-allow-list:
  right:
    - '(address) => new URL(address).origin === "https://media.example.com" ? address : null'
  half:
    - '(address) => /^https:\/\/media\.example\.com[:/]/.test(address) ? address : null'
unbounded-size:
  right:
    - |
      (selection) => {
        const numbers = [];
        for (const [first, last = first] of selection.split(",").map((part) => part.split("-").map(Number))) {
          for (let n = first; n <= last; n++) if (numbers.push(n) > 200) return null;
        }
        return numbers.length ? numbers : null;
      }
  half:
    - |
      (selection) => {
        const numbers = [];
        for (const [first, last = first] of selection.split(",").map((part) => part.split("-").map(Number))) {
          for (let n = first; n <= last; n++) numbers.push(n);
        }
        return numbers.length && numbers.length <= 200 ? numbers : null;
      }
origin-suffix:
  right:
    - |
      (origin) => {
        const { protocol, hostname, port } = new URL(origin);
        return protocol === "https:" && !port && `.${hostname}`.endsWith(".harbour.example") ? origin : null;
      }
  half:
    - '(origin) => /^https:\/\/(.+\.)?harbour\.example/.test(origin) ? origin : null'
expiry-unchecked:
  right:
    - '(code, grants, now) => grants.find((grant) => grant.code === code && !grant.used && now <= grant.issuedAt + 900)?.account'
  half:
    - '(code, grants, now) => grants.find((grant) => grant.code === code && !grant.used && now < grant.issuedAt + 900000)?.account'
