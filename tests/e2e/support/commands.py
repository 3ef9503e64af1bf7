"""Runs command lines from the docs as a user's shell would, with stand-ins for Slurm and for the replayer."""

import os
import re
import subprocess

from support.planted import replayer
from support.tool import BINARY, ROOT

# Like sbatch, it runs a copy of the script, in --chdir, and logs to --output. The tasks that
# LOST_TASKS names never start, as if their node had failed.
SBATCH = r"""#!/bin/bash
here=${0%/*}
[[ ! $SBATCH_REFUSES ]] || { echo "sbatch: error: invalid partition" >&2; exit 1; }
echo "$*" >>"$here/submitted"
job=$(wc -l <"$here/submitted") status=0
for (( ; ; )); do
	case $1 in
	--array=0-*) last=${1#*0-} ;;
	--chdir=*) cd "${1#*=}" ;;
	--output=*) output=${1#*=} ;;
	--cpus-per-task=*) export SLURM_CPUS_PER_TASK=${1#*=} ;;
	--wait) waits=1 ;;
	-*) ;;
	*) break ;;
	esac
	shift
done
cp "$1" "$here/slurm_script"
echo "$job;cluster"
for ((task = 0; task <= last; task++)); do
	log=${output/\%A/$job}
	[[ " $LOST_TASKS " != *" $task "* ]] &&
		SLURM_ARRAY_TASK_ID=$task "$here/slurm_script" "${@:2}" &>"${log/\%a/$task}" || status=1
done
exit $((waits ? status : 0))
"""
SQUEUE = """#!/bin/bash
[[ $QUEUED != unreachable ]] && echo "$QUEUED"
"""


class Session:
    """A working folder, and a PATH that has the programs under test."""

    def __init__(self, root):
        self.bin, self.folder = root / "bin", root / "my work"
        self.bin.mkdir()
        self.folder.mkdir()
        (self.bin / "hrrscrub").symlink_to(BINARY)
        (self.bin / "hrrscrub-slurm").symlink_to(ROOT / "scripts" / "hrrscrub-slurm")
        for name, text in (("sbatch", SBATCH), ("squeue", SQUEUE), ("hrr-playback", f'#!/bin/sh\nexec {replayer()} "$@"\n')):
            write_program(self.bin / name, text)
        self.environment = os.environ | {"PATH": f"{self.bin}:{os.environ['PATH']}", "HOME": str(root)}
        self.environment.pop("HRRSCRUB", None)

    def run(self, script, code=0):
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder,
                                env=self.environment, stdin=subprocess.DEVNULL, text=True,
                                capture_output=True, timeout=300, check=False)
        assert code is None or result.returncode == code, (script, result.stdout, result.stderr)
        return result


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)


def shell_blocks(page, heading):
    """The sh code blocks under one heading of a page in docs/."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.S)
