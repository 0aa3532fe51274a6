# Made by `sitewatch schedule github`. Make it again after adding a secret, a mirror, a digest
# route or a shorter cadence to the configuration. Times are in UTC.
name: sitewatch

on:
  schedule:
    - cron: "<< check_times >>"
    {% if digest_times %}
    - cron: "<< digest_times >>"
    {% endif %}
  workflow_dispatch:

# One run at a time, since each starts from the state that the last one left.
concurrency:
  group: << name >>
  cancel-in-progress: false

permissions:
  contents: << "write" if may_write else "read" >>

{% set run = "${{ github.run_id }}-${{ github.run_attempt }}" %}
{% macro environment() %}
        env:
          {% for variable, value in variables.items() %}
          << variable >>: << value | quoted >>
          {% endfor %}
{% endmacro %}
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install sitewatch
        env:
          SITEWATCH_INSTALL: << (install or "${{ vars.SITEWATCH_INSTALL }}") | quoted >>
        run: |
          python -m pip install "${SITEWATCH_INSTALL:?set this repository variable to the git address of sitewatch}"

      - name: Restore the state
        id: state
        uses: actions/cache/restore@v5
        with:
          path: << data | quoted >>
          key: << name >>-state-<< run >>
          restore-keys: << name >>-state-
      - name: Say that the state is lost
        if: steps.state.outputs.cache-matched-key == '' && github.run_number > 1
        run: echo "::warning::No saved state was found, so this run takes a new baseline."
      {% if mirror %}
      - name: Restore the mirror
        uses: actions/cache/restore@v5
        with:
          path: << mirror | quoted >>
          key: << name >>-mirror-<< run >>
          restore-keys: << name >>-mirror-
      {% endif %}

      - name: Check what is due
        id: check
        timeout-minutes: 330 # leaves time to save the state before GitHub ends the job
<< environment() >>        run: sitewatch check --due
      {% if digest_times %}
      - name: Make the digest
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' && github.event.schedule == '<< digest_times >>' }}
<< environment() >>        run: sitewatch << digest_job >>
      {% endif %}

      - name: Save the state
        if: always() && steps.check.outcome != 'skipped'
        uses: actions/cache/save@v5
        with:
          path: << data | quoted >>
          key: << name >>-state-<< run >>
      {% if mirror %}
      - name: Save the mirror
        if: always() && steps.check.outcome != 'skipped'
        uses: actions/cache/save@v5
        with:
          path: << mirror | quoted >>
          key: << name >>-mirror-<< run >>
      {% endif %}
