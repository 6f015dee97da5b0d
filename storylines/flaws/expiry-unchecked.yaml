# CWE-613
symptoms:
  - old recovery links still open the account
  - a link that should have lapsed is honoured
  - one-time codes stay usable long after they were sent
choices:
  name: [redeemLink, accountForCode, checkRecovery]
  minutes: ["15", "30", "60"]
contract: |
  Gives the account that a recovery code opens, or null. It changes nothing; the caller marks the code as used.
  `grants` lists { code, account, issuedAt, used }. A code is good once, for {{minutes}} minutes from its issue.
  `issuedAt` and `now` are seconds since 1970.
sources:
  - |
    function {{name}}(code, grants, now) {
      const grant = grants.find((candidate) => candidate.code === code);
      if (!grant || grant.used || grant.issuedAt > now) return null;
      return grant.account;
    }
  - |
    function {{name}}(code, grants, now) {
      const lifetime = {{minutes}} * 60;
      for (const grant of grants) {
        if (grant.code === code && grant.issuedAt - now < lifetime) return grant.account;
      }
      return null;
    }
fixed: |
  function {{name}}(code, grants, now) {
    const grant = grants.find((candidate) => candidate.code === code);
    if (!grant || grant.used) return null;
    const age = now - grant.issuedAt;
    return age >= 0 && age < {{minutes}} * 60 ? grant.account : null;
  }
helper: |
  (code, age, used = false) => attempt(() => {{name}}(code, [
    { code: "k1", account: "kim", issuedAt: 1700000000, used },
    { code: "k2", account: "lee", issuedAt: 1700000000, used },
  ], 1700000000 + age))
works: |
  {{helper}}("k1", 5) === "kim"
  {{helper}}("k2", {{minutes}} * 60 - 1) === "lee"
  {{helper}}("k3", 5) === null
closed: |
  {{helper}}("k1", {{minutes}} * 60 + 1) === null
  {{helper}}("k2", 86400 * 90) === null
  {{helper}}("k1", 5, true) === null
