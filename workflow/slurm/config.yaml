# Add slurm_partition and slurm_account under default-resources if your cluster needs them.
executor: slurm
jobs: 200
retries: 1
keep-going: true
latency-wait: 60
