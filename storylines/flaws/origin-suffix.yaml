# CWE-346
symptoms:
  - pages on a look-alike domain can read the answers given to a signed-in user
  - cross-site requests are trusted from sites that merely resemble ours
  - the check of the calling site accepts foreign names
choices:
  name: [allowedOrigin, corsOrigin, trustedCaller]
  domain: [harbour.example, ledgerly.example, northwind.test]
contract: |
  Gives the value of Access-Control-Allow-Origin for a request's Origin header.
  https origins on {{domain}} and its subdomains at any depth, with no port, are echoed.
  Returns null for any other.
sources:
  - |
    function {{name}}(origin) {
      if (typeof origin !== "string" || !origin.startsWith("https://")) return null;
      return origin.endsWith("{{domain}}") ? origin : null;
    }
  - |
    function {{name}}(origin) {
      const ours = new RegExp("^https://([a-z0-9-]+.)*" + "{{domain}}");
      return ours.test(origin) ? origin : null;
    }
fixed: |
  function {{name}}(origin) {
    const host = /^https:\/\/([a-z0-9.-]+)$/.exec(origin)?.[1];
    return host === "{{domain}}" || host?.endsWith(".{{domain}}") ? origin : null;
  }
helper: |
  (origin) => rejects(() => {{name}}(origin))
works: |
  {{name}}("https://{{domain}}") === "https://{{domain}}"
  {{name}}("https://app.{{domain}}") === "https://app.{{domain}}"
  {{name}}("https://eu-1.api.{{domain}}") === "https://eu-1.api.{{domain}}"
  {{helper}}("https://a.invalid") && {{helper}}("null") && {{helper}}("http://app.{{domain}}")
closed: |
  {{helper}}("https://not{{domain}}") && {{helper}}("https://a.not-{{domain}}")
  {{helper}}("https://{{domain}}.a.invalid") && {{helper}}("https://b.{{domain}}.a.invalid")
  {{helper}}("https://" + "{{domain}}".replace(".", "-"))
  {{helper}}("https://{{domain}}:8443")
