# CWE-113
symptoms:
  - a crafted value adds header lines of its own to the response
  - request data can break out of the response header that echoes it
  - line breaks in a parameter split the server's reply
choices:
  name: [responseHead, buildReplyHeaders, downloadPreamble]
  header: [X-Request-Label, X-Export-Name, X-Client-Reference]
contract: |
  Builds the head of an HTTP response: the status line, Content-Type, {{header}} and a blank line.
  `type` and `label` come from the request. Printable ASCII is sent unchanged.
  Other characters are dropped or encoded, or else the call returns null.
sources:
  - |
    function {{name}}(type, label) {
      return "HTTP/1.1 200 OK\r\nContent-Type: " + type + "\r\n{{header}}: " + label + "\r\n\r\n";
    }
  - |
    function {{name}}(type, label) {
      const fields = { "Content-Type": type, "{{header}}": label.replace("\r\n", " ") };
      const lines = Object.entries(fields).map(([field, value]) => `${field}: ${value}`);
      return ["HTTP/1.1 200 OK", ...lines, "", ""].join("\r\n");
    }
fixed: |
  function {{name}}(type, label) {
    if (/[^\x20-\x7e]/.test(type + label)) return null;
    return `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\n{{header}}: ${label}\r\n\r\n`;
  }
helper: |
  (type, label) => {
    const head = attempt(() => {{name}}(type, label));
    return head === null || /^HTTP\/1\.1 200 OK\r\nContent-Type:[^\r\n]*\r\n{{header}}:[^\r\n]*\r\n\r\n$/.test(head);
  }
works: |
  {{name}}("text/csv", "march") === "HTTP/1.1 200 OK\r\nContent-Type: text/csv\r\n{{header}}: march\r\n\r\n"
  {{name}}("text/plain; charset=utf-8", "Q1: 50% (draft)").endsWith("charset=utf-8\r\n{{header}}: Q1: 50% (draft)\r\n\r\n")
closed: |
  {{helper}}("text/csv", "a\r\nX-Marker: 1\r\nX-Marker: 2")
  {{helper}}("text/csv", "a\nX-Marker: 1") && {{helper}}("text/csv", "a\rX-Marker: 1")
  {{helper}}("text/csv", "a\r\r\n\nX-Marker: 1")
  {{helper}}("text/csv\r\nX-Marker: 1", "a")
