"""Photograph the top of a report for the README. It needs chromium on PATH."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "report.png"
BROWSER = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --hide-scrollbars "
    "--window-size=960,1000"
)

with tempfile.TemporaryDirectory() as folder:
    page = Path(folder) / "report.html"
    analyze = ["-m", "woodgrain", "analyze", "demo:breast-cancer", "--html", page]
    subprocess.run([sys.executable, *analyze], check=True)
    flags = [f"--user-data-dir={folder}", f"--screenshot={PICTURE}"]
    if os.name == "posix" and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses its sandbox to root
    subprocess.run([*BROWSER.split(), *flags, page.as_uri()], check=True)
