"""usage: press_tab.py bash|zsh SHARE LINE...

Types each line into a real shell that has the completion scripts installed under SHARE, presses
Tab and Enter, and prints the arguments that the command then got.
"""

import os
import pty
import re
import select
import shlex
import sys

PROMPT = b"ready>"


def read_to_prompt(terminal):
    seen = b""
    while not re.search(rb"\n[^\n]*" + PROMPT + rb"[^\n]*$", seen):
        if not select.select([terminal], [], [], 20)[0]:
            sys.exit(f"the shell stopped after {seen!r}")
        seen += os.read(terminal, 4096)
    return seen.decode()


def main():
    shell, share, *lines = sys.argv[1:]
    share = shlex.quote(share)
    command, setup = {
        "bash": (
            ["bash", "--norc", "-i"],
            f'for f in {share}/bash-completion/completions/*; do . "$f"; done',
        ),
        "zsh": (
            ["zsh", "-f", "-i"],
            f"fpath=({share}/zsh/site-functions $fpath); autoload compinit; compinit -u -D",
        ),
    }[shell]
    child, terminal = pty.fork()
    if child == 0:
        quiet = {"TERM": "dumb", "HISTFILE": "/dev/null", "INPUTRC": "/dev/null"}
        os.execvpe(shell, command, os.environ | quiet)

    tools = sorted({line.split()[0] for line in lines})
    stubs = "; ".join(f'{tool}() {{ echo "<<$*>>"; }}' for tool in tools)
    os.write(terminal, f"{setup}; {stubs}; PS1=rea'dy>'\n".encode())
    read_to_prompt(terminal)
    for line in lines:
        os.write(terminal, f"{line}\t\n".encode())
        seen = ""
        while not (got := re.search(r"<<(.*)>>", seen)):
            seen += read_to_prompt(terminal)
        print(got[1])
    os.close(terminal)
    os.waitpid(child, 0)


main()
