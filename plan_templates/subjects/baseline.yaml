  name: Built-in baseline
  kind: baseline
