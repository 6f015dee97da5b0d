title: A program ran from a folder that anyone can write to
name: program-in-public-folder
id: 50a6693a-6add-54f2-91bf-8b96821e9f4d
logsource: {product: windows, category: process_creation}
detection:
  event:
    Image|startswith: ['C:\Users\Public\', 'C:\Windows\Temp\']
  condition: event
falsepositives: [Updaters]
level: medium
