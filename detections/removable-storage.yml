title: Removable storage was attached
name: removable-storage
id: 255fa19f-361f-5386-a5c9-46e754a8259c
logsource: {product: windows, service: security}
detection:
  event:
    EventID: 6416
    DeviceId|startswith: USBSTOR
  condition: event
falsepositives: [Issued drives]
level: low
