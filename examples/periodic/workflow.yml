# A quarterly validation in GitHub Actions. Copy it to .github/workflows/ of a private repository that holds plan.yaml,
# signer.crt and the register. The packages give away their keys.
name: Validate the AI analyst

on:
  schedule:
    - cron: "17 6 12 1,4,7,10 *" # The run, on the 12th of each quarter's first month.
    - cron: "17 7 * * 1" # The status alone, each Monday, so that a run that never began is noticed.
  workflow_dispatch:

permissions:
  contents: write

# Two runs at once would fork the register.
concurrency:
  group: register

jobs:
  validate:
    # A runner that has huntproof and can reach the subject.
    runs-on: self-hosted
    env:
      IS_RUN: ${{ github.event.schedule != '17 7 * * 1' }}
    steps:
      - uses: actions/checkout@v4

      # A runner that is used again must not upload an earlier job's files.
      - name: Start clean
        run: rm -rf out

      # A register takes each seed once, so each run draws its own. The nonce renames any imported logs.
      # Any verdict but `ready` fails the job. The steps below keep the evidence all the same.
      - name: Run
        if: env.IS_RUN == 'true'
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
          ACME_KEY: ${{ secrets.ACME_KEY }}
        run: |
          seed=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          sed -i "s/^seed:.*/seed: \"$seed\"/; s/^nonce:.*/nonce: $GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT/" plan.yaml
          huntproof run plan.yaml --register register --out out/package --junit out/run.xml \
            --key-env SIGNING_KEY --cert signer.crt

      # Also after a failure, since a run that began must stay on record.
      - name: Commit the register
        if: always() && env.IS_RUN == 'true'
        run: |
          git add register
          git -c user.name=github-actions -c user.email=actions@example.com commit -m "Record a validation run"
          git push

      - name: Report
        if: always() && env.IS_RUN == 'true'
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
        run: |
          huntproof register report register --trust signer.crt --packages out --out out/trend \
            --key-env SIGNING_KEY --cert signer.crt

      - name: Status
        if: always()
        run: |
          huntproof register status register --trust signer.crt --junit out/status.xml \
            --fail-on regressed,not-ready,inconclusive,unchecked,overdue,abandoned,late-item

      # Artifacts expire. Copy each package to where the organisation keeps its records.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: validation-${{ github.run_id }}-${{ github.run_attempt }}
          path: out
