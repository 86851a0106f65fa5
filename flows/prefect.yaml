# `prefect deploy --all` registers these with the server that PREFECT_API_URL names.
# GENTAXO_CONFIG is the settings file, as every worker can read it: an absolute path, or a URL in the bucket.
name: gentaxo

# Workers import the installed package, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  parameters: &parameters
    config: "{{ $GENTAXO_CONFIG }}"
  cpu: &cpu
    name: gentaxo-cpu

deployments:
  - name: annual
    description: Propose the concepts that the taxonomy lacks, from whatever the configured files hold by then.
    entrypoint: flows.deployed.refresh
    parameters: *parameters
    work_pool: *cpu
    schedules:
      - cron: "0 3 15 1 *"
        timezone: "UTC"

  - name: iterate
    description: Continue a finished run by more GenTaxo++ iterations, with the verdicts given since.
    entrypoint: flows.deployed.iterate
    parameters: *parameters
    work_pool: *cpu
    triggers:
      - name: gentaxo-iterate-on-request
        type: event
        expect: [gentaxo.iterate.requested]
        parameters:
          run: "{{ event.payload.get('run', '') }}"
          iterations: "{{ event.payload.get('iterations', 1) }}"

  - name: ingest
    description: Read new corpus files ahead of the refresh.
    entrypoint: flows.deployed.ingest
    parameters: *parameters
    work_pool: *cpu

  - name: train
    description: Train the models ahead of the refresh.
    entrypoint: flows.deployed.train
    parameters: *parameters
    work_pool: *cpu

  - name: backtest
    description: Measure a refresh on concepts that are held out, or on a later release.
    entrypoint: flows.deployed.backtest
    parameters: *parameters
    work_pool: *cpu

  - name: monthly
    description: Check the inputs, disk, servers, workers and model cache. It fails if the refresh would.
    entrypoint: flows.deployed.doctor
    parameters: *parameters
    work_pool: *cpu
    schedules:
      - cron: "0 6 1 * *"
        timezone: "UTC"

  - name: gpu
    description: One pre-training or training stage of another run. That run starts it.
    entrypoint: flows.deployed.train_stage
    work_pool:
      name: gentaxo-gpu
