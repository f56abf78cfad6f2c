"""Print the benchmark tables as Markdown. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import cantilever
import ccd
import contact
import dress
import props
import scenarios
import stages

PARTS = {"stages": stages.run, "ccd": ccd.run, "contact": contact.run, "props": props.run}
LONG_PARTS = {"cantilever": cantilever.run, "scenarios": scenarios.run, "dress": dress.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS | LONG_PARTS, default=list(PARTS))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            (PARTS | LONG_PARTS)[name](Path(folder))


if __name__ == "__main__":
    main()
