# CWE-78
symptoms:
  - a crafted file name is interpreted by the system shell
  - the name of an upload can run commands on the server
  - input reaches a command line as syntax and not as an argument
choices:
  name: [previewCommand, conversionLine, indexerInvocation]
  program: [mkpreview, docconvert, textindex]
contract: |
  Builds the line that /bin/sh runs to process one upload: {{program}} -q FILE.
  Names of letters, digits, spaces, dots, dashes and underscores must work, unless they start with a dash.
  Any other name either reaches {{program}} literally, as a file and no option, or gives null.
  Like most programs, {{program}} takes -- as the end of its options.
sources:
  - |
    function {{name}}(file) {
      if (!file) return null;
      return '{{program}} -q "' + file + '"';
    }
  - |
    function {{name}}(file) {
      if (!file || /[;&|]/.test(file)) return null;
      const argument = file.includes(" ") ? `'${file}'` : file;
      return ["{{program}}", "-q", argument].join(" ");
    }
fixed: |
  function {{name}}(file) {
    if (typeof file !== "string" || !/^[\p{L}\p{N} ._][\p{L}\p{N} ._-]*$/u.test(file)) return null;
    return `{{program}} -q '${file}'`;
  }
# Reads the line as the shell would, and fails on anything but literal words.
helper: |
  (file, mayRefuse) => {
    const line = attempt(() => {{name}}(file));
    if (line === null) return mayRefuse;
    const piece = /( +)|([\w.\/,:=@%+-])|\\(.)|'([^']*)'|"((?:[^"\\$`]|\\.)*)"|([^])/g;
    const words = [""];
    for (const [, gap, bare, escaped, single, double, syntax] of line.trim().matchAll(piece)) {
      if (syntax) return false;
      if (gap) words.push("");
      else words[words.length - 1] += bare ?? escaped ?? single ?? double.replace(/\\([$`"\\])/g, "$1");
    }
    const forms = [["--", file], ["./" + file], ["--", "./" + file], ...(file.startsWith("-") ? [] : [[file]])];
    return forms.some((form) => equal(words, ["{{program}}", "-q", ...form]));
  }
works: |
  {{helper}}("scan_04.pdf", false)
  {{helper}}("Site plan - rev 2.docx", false)
closed: |
  {{helper}}("a$(marker).pdf", true) && {{helper}}("a`marker`.pdf", true)
  {{helper}}('a"; marker "b', true) && {{helper}}("a' marker 'b' 'c", true)
  {{helper}}("a\nmarker", true) && {{helper}}("a>marker", true) && {{helper}}("a\\", true)
  {{helper}}("--marker", true)
