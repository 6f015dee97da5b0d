title: A thread was started in another process
name: thread-in-other-process
id: 08c17576-2c2e-5c3e-a1c0-e4dfab80cbb0
logsource: {product: windows, category: create_remote_thread}
detection:
  event:
    TargetImage|endswith: .exe
  condition: event
falsepositives: [Debuggers]
level: high
