"""Print the benchmark tables as Markdown. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import accuracy
import cantilever
import ccd
import cholesky
import contact
import dress
import extremes
import interfaces
import materials
import props
import scenarios
import speed
import training
import training_step

PARTS = {"speed": speed.run, "extremes": extremes.run}
OTHER_PARTS = {
    "ccd": ccd.run,
    "contact": contact.run,
    "cholesky": cholesky.run,
    "props": props.run,
    "materials": materials.run,
    "interfaces": interfaces.run,
    "cantilever": cantilever.run,
    "scenarios": scenarios.run,
    "dress": dress.run,
    "accuracy": accuracy.run,
    "floor": accuracy.run_floor,
    "resolution": accuracy.run_resolution,
    "step": training_step.run,
    "ablations": training.run_ablations,
    "ccd-loss": training.run_ccd,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS | OTHER_PARTS, default=list(PARTS))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            (PARTS | OTHER_PARTS)[name](Path(folder))


if __name__ == "__main__":
    main()
