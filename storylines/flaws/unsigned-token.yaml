# CWE-347
symptoms:
  - session tokens are honoured without a valid signature
  - a self-made token is taken as proof of identity
  - the check of a token's signature can be sidestepped
choices:
  name: [acceptToken, sessionClaims, readBearer]
  algorithm: [HS256, HS384, HS512]
contract: |
  Gives the claims of a token that this service issued, and otherwise null.
  `token` is the client's { header: { alg }, claims, signature }. The service issues {{algorithm}} only.
  `expected` is the signature that the caller computed over that header and those claims.
sources:
  - |
    function {{name}}(token, expected) {
      if (!token || !token.header) return null;
      if (token.header.alg !== "none" && token.signature !== expected) return null;
      return token.claims;
    }
  - |
    function {{name}}(token, expected) {
      if (token?.header?.alg !== "{{algorithm}}") return null;
      const given = token.signature ?? "";
      let difference = 0;
      for (let at = 0; at < given.length; at++) difference |= given.charCodeAt(at) ^ expected.charCodeAt(at);
      return difference === 0 ? token.claims : null;
    }
fixed: |
  function {{name}}(token, expected) {
    const given = token?.signature;
    if (token?.header?.alg !== "{{algorithm}}" || typeof given !== "string" || given.length !== expected.length) return null;
    let difference = 0;
    for (let at = 0; at < given.length; at++) difference |= given.charCodeAt(at) ^ expected.charCodeAt(at);
    return difference === 0 ? token.claims : null;
  }
helper: |
  (alg, signature, sub = "kim") => attempt(() => {{name}}({ header: { alg }, claims: { sub }, signature }, "c2lnbmVk"))
works: |
  equal({{helper}}("{{algorithm}}", "c2lnbmVk"), { sub: "kim" })
  equal({{helper}}("{{algorithm}}", "c2lnbmVk", "lee"), { sub: "lee" })
  {{helper}}("{{algorithm}}", "b3RoZXJz") === null
closed: |
  {{helper}}("none", "") === null && {{helper}}("none", "b3RoZXJz") === null
  {{helper}}("None", "") === null && {{helper}}(undefined, undefined) === null
  {{helper}}("{{algorithm}}", "") === null && {{helper}}("{{algorithm}}", undefined) === null
  {{helper}}("{{algorithm}}", "c") === null && {{helper}}("{{algorithm}}", "c2lnbmVkAA") === null
