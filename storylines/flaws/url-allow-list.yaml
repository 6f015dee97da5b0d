# CWE-918
symptoms:
  - the server can be made to fetch from hosts that are not approved
  - a crafted address passes the check on where imports may come from
  - the import feature sends requests to a destination of the caller's choosing
choices:
  name: [approvedSource, importAddress, feedLocation]
  host: [media.example.com, feeds.example.org, assets.example.net]
contract: |
  Checks an address before the server fetches it.
  An https URL on {{host}} itself, at the default port, is returned as it is, whatever its path and query.
  Returns null for any other.
sources:
  - |
    function {{name}}(address) {
      if (typeof address !== "string") return null;
      return address.startsWith("https://{{host}}") ? address : null;
    }
  - |
    function {{name}}(address) {
      const match = /^https:\/\/([^/:]+)/.exec(address);
      if (!match) return null;
      return match[1].endsWith("{{host}}") ? address : null;
    }
fixed: |
  function {{name}}(address) {
    const origin = "https://{{host}}";
    if (typeof address !== "string" || !address.startsWith(origin)) return null;
    return /^([/?#]|$)/.test(address.slice(origin.length)) ? address : null;
  }
helper: |
  (address) => rejects(() => {{name}}(address))
works: |
  {{name}}("https://{{host}}/a/b.xml") === "https://{{host}}/a/b.xml"
  {{name}}("https://{{host}}/img/logo@2x.png?at=10:30") === "https://{{host}}/img/logo@2x.png?at=10:30"
  {{helper}}("https://other.invalid/a") && {{helper}}("http://{{host}}/a")
closed: |
  {{helper}}("https://{{host}}.other.invalid/a") && {{helper}}("https://not{{host}}/a")
  {{helper}}("https://{{host}}@other.invalid/a") && {{helper}}("https://{{host}}:x@other.invalid/a")
  {{helper}}("https://other.invalid?.{{host}}") && {{helper}}("https://other.invalid\\@{{host}}/")
  {{helper}}("https://{{host}}:8443/a") && {{helper}}("https://inner.{{host}}/a")
