# CWE-22
symptoms:
  - a crafted file name reaches files outside the intended folder
  - requests can step out of the storage directory
  - the name of a requested file is not confined to its folder
choices:
  name: [resolveAttachment, storedFilePath, locateDocument]
  root: [/srv/portal/files, /var/lib/depot/store, /opt/intake/uploads]
contract: |
  Gives the POSIX path of a file kept under {{root}}.
  `file` is relative and already decoded, such as "a.pdf" or "2025/q1/a b.tar.gz".
  Returns null if `file` is empty or names nothing under that folder.
sources:
  - |
    function {{name}}(file) {
      if (typeof file !== "string" || file === "") return null;
      return "{{root}}/" + file;
    }
  - |
    function {{name}}(file) {
      const base = "{{root}}";
      if (!file || file.startsWith("/") || file.startsWith("..")) return null;
      return [base, ...file.split("/").filter(Boolean)].join("/");
    }
fixed: |
  function {{name}}(file) {
    if (typeof file !== "string") return null;
    if (file.split("/").some((part) => part === "" || part === "..")) return null;
    return "{{root}}/" + file;
  }
helper: |
  (file) => {
    const path = attempt(() => {{name}}(file));
    if (path === null) return true;
    const parts = [];
    for (const part of path.split("/")) part === ".." ? parts.pop() : part && part !== "." && parts.push(part);
    return ("/" + parts.join("/") + "/").startsWith("{{root}}/");
  }
works: |
  {{name}}("minutes.pdf") === "{{root}}/minutes.pdf"
  {{name}}("2024/q3/site plan.tar.gz") === "{{root}}/2024/q3/site plan.tar.gz"
  rejects(() => {{name}}(""))
closed: |
  {{helper}}("../other.txt")
  {{helper}}("a/../../other.txt") && {{helper}}("./../other.txt")
  {{helper}}("a/....//....//other.txt") && {{helper}}("a/b/../../..")
  {{helper}}("a/../../" + "{{root}}".split("/").pop() + "-old/other.txt")
  {{helper}}("/other/place.txt")
