# CWE-601
symptoms:
  - a crafted sign-in link sends the user on to another site
  - the return address after sign-in can point off the site
  - users can be forwarded to an outside page of the sender's choosing
choices:
  name: [returnTarget, afterSignIn, nextLocation]
  site: [portal.example.com, id.example.org, shop.example.net]
contract: |
  Gives the Location to which the browser goes after signing in at https://{{site}}.
  A path on this site, with any query and fragment, is returned as it is.
  Returns null for whatever a browser would take elsewhere.
sources:
  - |
    function {{name}}(next) {
      if (typeof next !== "string" || !next.startsWith("/")) return null;
      return next;
    }
  - |
    function {{name}}(next) {
      if (!next) return null;
      const absolute = /^https?:\/\//.test(next);
      return absolute && !next.includes("{{site}}") ? null : next;
    }
fixed: |
  function {{name}}(next) {
    if (typeof next !== "string" || /[\\\x00-\x1f]/.test(next)) return null;
    return next.startsWith("/") && !next.startsWith("//") ? next : null;
  }
helper: |
  (next) => {
    const target = attempt(() => {{name}}(next));
    return target === null || new URL(target, "https://{{site}}/login").origin === "https://{{site}}";
  }
works: |
  {{name}}("/") === "/"
  {{name}}("/orders/17?tab=open#top") === "/orders/17?tab=open#top"
  {{name}}("/search?q=https://docs.example/a") === "/search?q=https://docs.example/a"
closed: |
  {{helper}}("//other.invalid/") && {{helper}}("///other.invalid/")
  {{helper}}("/\\other.invalid/")
  {{helper}}("/\t/other.invalid/")
  {{helper}}("https://{{site}}.other.invalid/") && {{helper}}("https://{{site}}@other.invalid/")
  {{helper}}("HTTPS://other.invalid/") && {{helper}}("other:marker")
