# What can overturn the record on which an expert pair seems to rest. The record reads as complete and says nothing of these steps, which
# name only its number. The pair's `toss` decides whether it holds, so whoever stops at the record is right half of the time.
format: 1
steps:
  # Was the `notice` written by those whose address it bears? The pair tosses the `finding`.
  notice-queried:
    cast: {buyer: staff}
    let: {call_back: CB-<number>}
    events:
      - {audit: 'SharePoint:ListItemCreated', as: <buyer>, object: /sites/Procurement/CallBacks/<call_back>, decides: notice-queried,
         detail: 'Reference=<notice>; Task=Ring the sender on the number in the contract'}
  notice-answered:
    events:
      - {mail: '<call_back>: I reached them on the number in the contract. Their message is <finding>', as: <buyer>, to: 'procurement@<domain>',
         decides: notice-answered}

  # Does the `filing` have its two `entries` the right way round? The pair tosses the `outcome`.
  correction-asked-for:
    cast: {requester: staff, keeper: admin}
    let: {correction: COR-<number>}
    events:
      - {mail: '<correction>: please correct <filing>. I believe that it has its two <entries> in each other''s place', as: <requester>,
         to: 'records@<domain>', decides: correction-asked-for}
  correction-decided:
    events:
      - {audit: 'SharePoint:ListItemUpdated', as: <keeper>, object: /sites/Records/Corrections/<correction>, decides: correction-decided,
         detail: 'Checked=At first hand, with the source; Correction=<outcome>; RecordEdited=No'}

  # Had the two machines of the `booking` traded uses yet? The pair tosses the `zone`: 2 makes it three hours before the chain, and -8 after its end.
  machines-traded:
    let: {planner: <newcomer>}
    events:
      - {mail: '<booking>: its two machines trade uses at <began.minus1h.hour.utc>, my local time. Their tags stay as they are', as: <planner>,
         to: 'lab@<domain>', decides: machines-traded}
      - {record: directory, account: <planner>, mail: '<planner>@<domain>', type: person, department: IT, title: 'Lab Manager, who books its machines',
         groups: Contractors, privileged: false, utc_offset: <zone>, working_hours: '09:00-18:00', enabled: true, created: <began.minus300d.date>,
         decides: whose-clock}
