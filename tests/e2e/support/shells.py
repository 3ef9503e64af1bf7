"""Asks real shells what they complete. bash and zsh only do that on a terminal."""

import os
import pty
import select
import shlex
import subprocess

from support.tool import BINARY

COMPLETIONS = BINARY.parent
# Tab inserts every match, and the command then prints the words that it was given.
COMMON = """
PS1='<ready>'
hrrscrub() { printf '%s\\n' "$@" >"$HOME/words"; }
"""
STARTUP = {
    "bash": (".bashrc", COMMON + f"""
source {shlex.quote(str(COMPLETIONS / "hrrscrub.bash"))}
bind 'TAB: insert-completions'
"""),
    "zsh": (".zshrc", COMMON + """
fpath=($HOME $fpath)
autoload -U compinit && compinit -u -D
zle -C all complete-word _generic
zstyle ':completion:all:*' completer _all_matches _complete
zstyle ':completion:all:*' insert true
bindkey '^I' all
"""),
}


class TerminalShell:
    def __init__(self, name, home, folder):
        self.words = home / "words"
        (home / STARTUP[name][0]).write_text(STARTUP[name][1])
        (home / "_hrrscrub").write_bytes((COMPLETIONS / "hrrscrub.zsh").read_bytes())
        self.terminal, far_end = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", name, "-i", *(["--no-globalrcs"] if name == "zsh" else [])],
            stdin=far_end, stdout=far_end, stderr=far_end, cwd=folder,
            env={"HOME": str(home), "PATH": os.environ["PATH"], "TERM": "dumb", "COLUMNS": "2000"})
        os.close(far_end)
        self._read_until(b"<ready>")

    def _read_until(self, *marks):
        seen = b""
        for mark in marks:
            while mark not in seen:
                assert select.select([self.terminal], [], [], 120)[0], seen
                seen += os.read(self.terminal, 65536)
            seen = seen.partition(mark)[2]

    def complete(self, line):
        os.write(self.terminal, f"hrrscrub {line}\t; echo fini''shed\n".encode())
        self._read_until(b"finished", b"<ready>")
        # zsh ends an item of a list with a comma.
        return {word.rstrip(",") for word in self.words.read_text().split()[line.count(" "):]}

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


class Fish:
    def __init__(self, home, folder):
        self.home, self.folder = home, folder
        # Without this folder, fish starts to index every manual page in the background.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)

    def complete(self, line):
        output = subprocess.check_output(
            ["fish", "--no-config", "-c", "source $argv[1]; complete --do-complete $argv[2]",
             COMPLETIONS / "hrrscrub.fish", f"hrrscrub {line}"], text=True, cwd=self.folder,
            env={"HOME": str(self.home), "PATH": os.environ["PATH"]})
        return {row.split("\t")[0] for row in output.splitlines()}

    def close(self):
        pass


def start(name, home, folder):
    return Fish(home, folder) if name == "fish" else TerminalShell(name, home, folder)
