"""Running a page's code blocks as a reader would."""

import contextlib
import io
import os
import pty
import re
import signal
import subprocess
import termios
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    language: str
    code: str
    shown: str  # the output that the page shows below it


class Page:
    """A block is named by some of its text. `stand_ins` replace what a test lacks, such as webcams.

    Python blocks share their `names`, and what a shell block exports reaches the blocks after it.
    """

    def __init__(self, path, monkeypatch, stand_ins):
        text = (ROOT / path).read_text(encoding="utf-8")
        for written, used in stand_ins.items():
            text = text.replace(written, used)
        fences = FENCE.findall(text)
        self.unrun = [
            Block(language, code, after[1] if after[0] == "text" else "")
            for (language, code), after in zip(fences, [*fences[1:], ("", "")], strict=True)
            if language in ("sh", "python")
        ]
        self.names = {}
        self.screen = ""  # all that the last shell block wrote, its progress bar included
        self._monkeypatch = monkeypatch

    def take(self, words):
        block = next(block for block in self.unrun if words in block.code)
        self.unrun.remove(block)
        return block

    def run(self, words, tries=1):
        """What the block prints. That must hold the lines that the page shows, numbers apart.

        Give it several `tries` if it looks at something live, which a busy machine can hold up.
        """
        block = self.take(words)
        for _ in range(tries):
            printed = (self._shell if block.language == "sh" else self._python)(block.code)
            if not (missing := _lines_missing(block.shown, printed)):
                return printed
        raise AssertionError(f"The page shows {missing}, but the code printed:\n{printed}")

    @contextlib.contextmanager
    def running(self, words):
        """For a command that the reader leaves running."""
        command = ["bash", "-ec", self.take(words).code]
        with subprocess.Popen(command, start_new_session=True) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)

    def _python(self, code):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, self.names)
        return printed.getvalue()

    def _shell(self, code):
        """In a terminal, since commands print JSON elsewhere."""
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 100))
        command = ["bash", "-eo", "pipefail", "-c", f"{code}env -0 > .environment"]
        printed = b""
        with subprocess.Popen(command, stdout=terminal, stderr=terminal) as process:
            os.close(terminal)
            with io.FileIO(screen) as output, contextlib.suppress(OSError):
                while chunk := output.read(65536):  # until the terminal closes, which raises
                    printed += chunk
        self.screen = printed.decode()
        text = re.sub(r"[^\n]*\r(?!\n)|\r", "", self.screen)
        assert process.returncode == 0, text
        for name, value in re.findall(r"(KINESIA_\w+)=([^\0]*)", Path(".environment").read_text()):
            self._monkeypatch.setenv(name, value)
        return text


def _lines_missing(shown, printed):
    """A page may cut a line short with an ellipsis."""
    lines = _shapes(printed)
    return {
        line
        for line in _shapes(shown) - lines
        if not (line.endswith("…") and any(other.startswith(line[:-1]) for other in lines))
    }


def _shapes(text):
    """Each line's words, with one mark for any number and none for the side of a joint."""
    lines = re.sub(r"-?\d[\d.,]*\d|\d", "#", re.sub(r"\b(left|right)_", "", text)).splitlines()
    return {" ".join(line.split()) for line in lines} - {""}
