"""The GitHub Actions workflow of the docs, against a mirror on loopback."""

import functools
import http.server
import os
import re
import subprocess
import threading
from pathlib import Path

import yaml


def test_workflow(root, tmp_path):
    workflow = yaml.safe_load((root / "docs/tables.md").read_text().split("```yaml")[1].split("```")[0])
    mirror, job = tmp_path / "mirror", tmp_path / "job"
    mirror.mkdir()
    job.mkdir()
    for folder in ("3-4-5-wdl", "3-4-5-dtz"):
        (mirror / folder).symlink_to(root / "tables")
    # A clone has a second reference whose name ends in HEAD.
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", root, clone], check=True)
    subprocess.run(["git", "-C", clone, "update-ref", "refs/remotes/origin/HEAD", "HEAD"], check=True)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=mirror)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {
            "PATH": f"{Path(os.environ['HALFMOVE']).parent}:/usr/bin:/bin",
            "MIRROR": f"http://127.0.0.1:{server.server_port}",
            "PIECES": "4",
            "HALFMOVE_GIT": str(clone),
            "HOME": str(tmp_path),
            "GITHUB_OUTPUT": "outputs",
            "GITHUB_STEP_SUMMARY": "summary.md",
        }
        for step in workflow["jobs"]["survey"]["steps"]:
            if "run" in step and step["name"] != "Install":
                subprocess.run(["bash", "-ec", step["run"]], cwd=job, env=environment, check=True)
        server.shutdown()
    summary = (job / "summary.md").read_text().splitlines()
    assert summary[0].startswith("| material | limit | turn |")
    assert len(summary) == 2 + 2 * 35
    outputs = dict(line.split("=") for line in (job / "outputs").read_text().splitlines())
    assert re.fullmatch("[0-9a-f]{40}", outputs["commit"])
    assert re.fullmatch("syzygy-4-[0-9a-f]{16}", outputs["key"])
