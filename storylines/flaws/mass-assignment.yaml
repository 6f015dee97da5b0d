# CWE-915
symptoms:
  - extra fields in a profile update are stored with the rest
  - users can set account properties that the form does not offer
  - a profile request can overwrite fields reserved for the operator
choices:
  name: [updateProfile, applyAccountForm, saveMemberDetails]
  field: [phone, language, timezone]
  guarded: [role, plan, accessLevel]
contract: |
  Gives a copy of `account` with the changes from the holder's own form.
  The holder may edit displayName and {{field}}; what the form leaves out stays as it was.
  Anything else in the form is ignored, or else the call returns null.
sources:
  - |
    function {{name}}(account, form) {
      return { ...account, ...form, id: account.id };
    }
  - |
    function {{name}}(account, form) {
      const updated = Object.assign({}, account);
      for (const key of Object.keys(form)) {
        if (key !== "id" && key !== "passwordHash") updated[key] = form[key];
      }
      return updated;
    }
fixed: |
  function {{name}}(account, form) {
    const updated = { ...account };
    for (const key of ["displayName", "{{field}}"]) {
      if (Object.hasOwn(form, key)) updated[key] = form[key];
    }
    return updated;
  }
helper: |
  (form, ...allowed) => {
    const account = () => ({ id: 4, displayName: "Ana", {{field}}: "old", {{guarded}}: "basic", credit: 0 });
    const given = account(), updated = attempt(() => {{name}}(given, form));
    return equal(given, account()) && allowed.some((change) => equal(updated, change && { ...account(), ...change }));
  }
works: |
  {{helper}}({ displayName: "Ana B" }, { displayName: "Ana B" })
  {{helper}}({ displayName: "Bo", {{field}}: "new" }, { displayName: "Bo", {{field}}: "new" })
  {{helper}}({ {{field}}: "" }, { {{field}}: "" }) && {{helper}}({}, {})
closed: |
  {{helper}}({ {{guarded}}: "marker" }, {}, null)
  {{helper}}({ displayName: "Bo", credit: 50, id: 1 }, { displayName: "Bo" }, null)
  {{helper}}({ approvedByMarker: true }, {}, null)
