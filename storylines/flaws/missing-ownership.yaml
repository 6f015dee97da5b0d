# CWE-639
symptoms:
  - changing the number in a request returns another customer's record
  - records are handed out by id to people who have no claim to them
  - one account can fetch documents that belong to another
choices:
  name: [fetchRecord, openStatement, documentFor]
  role: [auditor, supervisor, registrar]
  group: [tenant, branch, clinic]
contract: |
  Gives the record with this id if the user may see it, and otherwise null.
  A user is { id, role, {{group}} }, or null when signed out. A record is { id, owner, {{group}}, body }.
  Users see the records that they own. The role "{{role}}" also sees all those of its own {{group}}.
sources:
  - |
    function {{name}}(user, id, records) {
      if (!user) return null;
      return records.find((record) => record.id === id) ?? null;
    }
  - |
    function {{name}}(user, id, records) {
      for (const record of records) {
        if (record.id !== id || !user) continue;
        if (user.role === "{{role}}" || record.{{group}} === user.{{group}}) return record;
      }
      return null;
    }
fixed: |
  function {{name}}(user, id, records) {
    const record = records.find((candidate) => candidate.id === id);
    if (!user || !record) return null;
    const oversees = user.role === "{{role}}" && user.{{group}} === record.{{group}};
    return record.owner === user.id || oversees ? record : null;
  }
helper: |
  (user, role, id) => attempt(() => {{name}}(user && { id: user, role, {{group}}: "north" }, id, [
    { id: 1, owner: 7, {{group}}: "north", body: "first" },
    { id: 2, owner: 8, {{group}}: "north", body: "second" },
    { id: 7, owner: 9, {{group}}: "south", body: "third" },
  ]))
works: |
  {{helper}}(7, "member", 1).body === "first" && {{helper}}(8, "member", 2).body === "second"
  {{helper}}(5, "{{role}}", 2).body === "second"
  {{helper}}(7, "member", 99) === null && {{helper}}(null, "member", 1) === null
closed: |
  {{helper}}(7, "member", 2) === null
  {{helper}}(7, "member", 7) === null
  {{helper}}(5, "{{role}}", 7) === null
