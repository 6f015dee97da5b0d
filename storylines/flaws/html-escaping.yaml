# CWE-79
symptoms:
  - text supplied by one user is treated as markup in another's browser
  - submitted text can add elements or attributes to the page
  - user content reaches a web page without being fully encoded
choices:
  name: [renderComment, noteToHtml, formatReply]
  tag: [p, li, div]
contract: |
  Renders one entry as <{{tag}} title="AUTHOR">TEXT</{{tag}}>.
  Both arguments are plain text of any content, and the browser must show them just as typed.
sources:
  - |
    function {{name}}(author, text) {
      return '<{{tag}} title="' + author + '">' + text + "</{{tag}}>";
    }
  - |
    function {{name}}(author, text) {
      const tidy = (value) => String(value).replace("<", "&lt;").replace(">", "&gt;");
      return `<{{tag}} title="${tidy(author)}">${tidy(text)}</{{tag}}>`;
    }
fixed: |
  function {{name}}(author, text) {
    const encode = (value) => String(value).replace(/[&<>"']/g, (letter) => `&#${letter.charCodeAt(0)};`);
    return `<{{tag}} title="${encode(author)}">${encode(text)}</{{tag}}>`;
  }
helper: |
  (author, text) => {
    const named = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", sol: "/", grave: "`", equals: "=" };
    const shown = (html) => html.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, code, word) =>
      code ? String.fromCodePoint(Number("0" + code)) : named[word] ?? whole);
    const parts = /^<{{tag}} title="([^"]*)">([^<]*)<\/{{tag}}>$/.exec({{name}}(author, text));
    return parts !== null && shown(parts[1]) === author && shown(parts[2]) === text;
  }
works: |
  {{helper}}("Mina", "See you at 10.")
  {{helper}}("Seán O'Neill", "Tea & cake, 1/2 price (\"today\")")
  {{helper}}("Li", "")
closed: |
  {{helper}}("Mina", "<b>marker</b>")
  {{helper}}("Mina", "1 < 2 <i <u>marker")
  {{helper}}('a" data-marker="b" lang="c', "Hello")
  {{helper}}("&quot;", "write &lt; for less")
