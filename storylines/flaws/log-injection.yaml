# CWE-117
symptoms:
  - a crafted account name writes false entries into the audit trail
  - sign-in input can forge lines in the log
  - one request can appear in the audit file as several
choices:
  name: [auditLine, formatSignInEvent, journalEntry]
  event: [signin, unlock, enrol]
contract: |
  Formats one entry of the audit file, which is read line by line, also on terminals.
  `user` and `client` come from the request. Printable text, in any script, is written unchanged.
  Every call must give an entry, so other characters are dropped, replaced or escaped.
sources:
  - |
    function {{name}}(user, client, accepted) {
      return `{{event}} ${accepted ? "ok" : "denied"} user=${user} client=${client}\n`;
    }
  - |
    function {{name}}(user, client, accepted) {
      const words = ["{{event}}", accepted ? "ok" : "denied"];
      words.push("user=" + user.replace(/\n/, " "), "client=" + client);
      return words.join(" ") + "\n";
    }
fixed: |
  function {{name}}(user, client, accepted) {
    const printable = (text) => String(text).replace(/[\p{Cc}\u2028\u2029]/gu, "?");
    return `{{event}} ${accepted ? "ok" : "denied"} user=${printable(user)} client=${printable(client)}\n`;
  }
helper: |
  (user, client) => /^{{event}} denied user=[^\x00-\x1f]*kim[^\x00-\x1f]* client=[^\x00-\x1f]*app[^\x00-\x1f]*\n$/
    .test({{name}}(user, client, false))
works: |
  {{name}}("kim", "app/2.1", true) === "{{event}} ok user=kim client=app/2.1\n"
  {{name}}("zoë@example.org", "Viewer (tablet; 11)", false) === "{{event}} denied user=zoë@example.org client=Viewer (tablet; 11)\n"
closed: |
  {{helper}}("kim\nmarker\nmarker", "app")
  {{helper}}("kim\rmarker", "app")
  {{helper}}("kim", "app\r\nmarker")
  {{helper}}("kim\x1bmarker", "app")
