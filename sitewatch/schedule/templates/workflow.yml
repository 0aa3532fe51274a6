# Made by `sitewatch schedule github`. Make it again after adding a secret, a mirror or a shorter
# cadence to the configuration. Times are in UTC.
name: sitewatch

on:
  schedule:
    - cron: "<< check_times >>"
    {% if digest %}
    - cron: "<< digest.cron >>"
    {% endif %}
  workflow_dispatch:
    inputs:
      new_store:
        description: Start a new store if none is found
        type: boolean
        default: false

# One run at a time, since each starts from the state that the last one left. A waiting run that
# the next one displaces loses nothing: each run does whatever is due, the digest too.
concurrency:
  group: << name >>
  cancel-in-progress: false

permissions:
  contents: write # the state is kept, encrypted, in << ref >>

{% macro environment(variables) %}
        env:
          {% for variable, value in variables.items() %}
          << variable >>: << value | quoted >>
          {% endfor %}
{% endmacro %}
{% set unless_public = 'if [ "$IS_PRIVATE" != true ]; then exec >/dev/null; fi # anyone can read a public log' %}
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      IS_PRIVATE: ${{ github.event.repository.private }}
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
          {% if cluster %}
          python -m pip install "sitewatch[cluster]" # adds the extra to the copy above
          {% endif %}

      - name: Restore the state
        id: state
<< environment(state_variables) >>        run: |
          found=$(sitewatch schedule restore --replace --json)
          echo "found=$found" >>"$GITHUB_OUTPUT"
      - name: Take over a store from the Actions cache
        id: cache
        if: steps.state.outputs.found == 'false'
        uses: actions/cache/restore@v5
        with:
          path: << data | quoted >>
          key: << name >>-state-
          restore-keys: << name >>-state-
      {% if mirror %}
      - name: Take over a mirror from the Actions cache
        if: steps.state.outputs.found == 'false'
        uses: actions/cache/restore@v5
        with:
          path: << mirror | quoted >>
          key: << name >>-mirror-
          restore-keys: << name >>-mirror-
      {% endif %}
      - name: Refuse to start anew unasked
        if: steps.state.outputs.found == 'false' && steps.cache.outputs.cache-matched-key == '' && github.run_number > 1 && !inputs.new_store
        run: |
          echo "::error::No store was found in << ref >> or in the cache. If there should be none, choose Run workflow and tick 'Start a new store'."
          exit 1

      - name: Check what is due
        id: check
        timeout-minutes: 320 # leaves time to save the state before GitHub ends the job
<< environment(variables) >>        run: |
          << unless_public >>
          sitewatch check --due
      {% if digest %}
      - name: Make the digest
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        timeout-minutes: 15
<< environment(variables) >>        run: |
          << unless_public >>
          sitewatch schedule digest --digest "<< digest.text >>"
      {% endif %}

      - name: Save the state
        if: always() && steps.check.outcome != 'skipped'
<< environment(state_variables) >>        run: sitewatch schedule save
