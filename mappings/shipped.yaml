# The SHA-256 of each built-in mapping as a package stores it, for every release. A stored mapping that is not listed
# under its rules is "overridden". When a mapping changes, add its digest, and remove none.
# `evidence.html` is the viewer with a zero byte in place of its data. One that is not listed fails in any other build.
- rules: 1
  digests:
    workflow.json:
      - 1b5d74958250cf593469284fbc31ef90174eb7898617184c4b0bcd7d78c55572
    gates.json:
      - d6e3748d9d608a377bd267bbf133c3e87b45296e6112b47404f006316f0a8cf1
    controls.json:
      - 16fada973de128dbeccc6fcdf046b81c2ca3f37de15ef3487459c221d4dcf44c
    attack.json:
      - cb7c1d118cbc84297b7074d0f3cd7871a9652019d7a727e8336aef7840265fc0
    evidence.html:
      - 13130b4dd3d85e2429cedc65f9e37330517ca60ecb34579a8cbf9ae629698086
- rules: 2
  digests:
    workflow.json:
      - 1b5d74958250cf593469284fbc31ef90174eb7898617184c4b0bcd7d78c55572
    gates.json:
      - 1c2ce8c7cd202f5476ca7b7910d2b0b0535886d8e2cd4df88292c1bac6992f76
    controls.json:
      - 16fada973de128dbeccc6fcdf046b81c2ca3f37de15ef3487459c221d4dcf44c
      - fbc59e7423b81895f1193b0f978d20f306f384b410bf9de7899ca40491057ec9
    attack.json:
      - cb7c1d118cbc84297b7074d0f3cd7871a9652019d7a727e8336aef7840265fc0
    evidence.html:
      - 65b791b78101dec9be2f78d16f395b6839d365aa25a60af05c28b78096861f1c
      - 987662b0c54594ce5506a8b0f86eb4e7a730f60d41e5c24b3fdbc6ad05920516
