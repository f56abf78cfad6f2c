"""Print the benchmark tables as Markdown. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import accuracy
import cantilever
import ccd
import contact
import dress
import interfaces
import materials
import props
import scenarios
import stages
import training

PARTS = {
    "stages": stages.run,
    "ccd": ccd.run,
    "contact": contact.run,
    "props": props.run,
    "materials": materials.run,
    "interfaces": interfaces.run,
}
LONG_PARTS = {
    "cantilever": cantilever.run,
    "scenarios": scenarios.run,
    "dress": dress.run,
    "accuracy": accuracy.run,
    "floor": accuracy.run_floor,
    "resolution": accuracy.run_resolution,
    "step": training.run_step,
    "ablations": training.run_ablations,
    "ccd-loss": training.run_ccd,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS | LONG_PARTS, default=list(PARTS))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            (PARTS | LONG_PARTS)[name](Path(folder))


if __name__ == "__main__":
    main()
