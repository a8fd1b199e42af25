"""The Snakemake workflow on one machine."""

import os
import runpy
import subprocess

# Stands in for halfmove. It notes each survey, and the first time that it is to do KRvKP it is killed at work.
WRAPPER = """#!/bin/sh
if [ "$1" = survey ]; then echo "$2" >> surveyed; fi
if [ "$2" = KRvKP ] && mkdir killed 2> /dev/null; then
    "$HALFMOVE" "$@" &
    until [ -e census/store/KRvKP.depths.halfmove-part ] || ! kill -0 $!; do :; done
    kill -9 $!
    exit 137
fi
exec "$HALFMOVE" "$@"
"""


def test_a_census_survives_a_killed_job_and_equals_a_single_run(root, halfmove, tmp_path):
    wrapper, surveyed = tmp_path / "wrapper", tmp_path / "surveyed"
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    command = ["snakemake", "-s", root / "workflow/Snakefile", "--cores", "2", "--keep-going", "--quiet", "all"]
    command += ["--config", "pieces=4", "threads=1", f"halfmove={wrapper}"]

    def run():
        surveyed.write_text("")
        home = {**os.environ, "HOME": str(tmp_path)}
        code = subprocess.run(command, check=False, cwd=tmp_path, env=home).returncode
        return code, surveyed.read_text().split()

    code, first = run()
    assert code != 0 and len(first) == 34 and not (tmp_path / "census/report.html").exists()
    assert run() == (0, ["KRvKP", "KPvKP", "--all"])

    halfmove("survey", "--all", "--pieces", 4, "--solve", "--limit", "50,75", "--out", tmp_path / "single")
    files = [file for file in (tmp_path / "single").iterdir() if file.suffix in (".csv", ".svg", ".html")]
    assert len(files) > 8
    for file in files:
        assert file.read_bytes() == (tmp_path / "census" / file.name).read_bytes(), file.name


def test_a_job_has_memory_beside_snakemakes_own_and_a_retry_has_more(root):
    job = runpy.run_path(root / "workflow/census_plan.py")["Job"](after=[], memory=100_000_000)
    assert [job.megabytes(attempt) for attempt in (1, 2, 3)] == [700, 1050, 1575]
