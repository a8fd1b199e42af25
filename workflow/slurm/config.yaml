# Add slurm_partition and slurm_account under default-resources if your cluster needs them.
executor: slurm
jobs: 200
retries: 2
keep-going: true
latency-wait: 60
# Each link in a chain of jobs waits for one poll, and by default that is 40 seconds or more.
slurm-init-seconds-before-status-checks: 10
