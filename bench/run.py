"""Print the benchmark tables as Markdown. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import ccd
import props
import stages

PARTS = {"stages": stages.run, "ccd": ccd.run, "props": props.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
