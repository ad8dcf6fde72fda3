"""Regenerate both papers' tables and figures: python reproduce FOLDER_OF_TABLES"""

import sys
from functools import partial
from pathlib import Path

import metric
import set_pair

from hedgerow.plots.style import save

OUTPUT = Path("reproduction")
WHERE = """\
The set pair paper's tables may not be shipped. Put these files in one folder, from these GitHub
repositories, and name it: make reproduce TABLES=FOLDER

  conversion_predictors.csv  ArunaNy/Multiple-Sclerosis-Patient-Analytics
  breast_cancer.csv          pkmklong/Breast-Cancer-Wisconsin-Diagnostic-DataSet
  dermatology.csv            Kyle-t-Schmidt/Dermatology
  cortex_nuclear.csv         haziqj/rec-jrss-reply
"""


class Page:
    """Markdown that goes to standard output and to results.md, with figures beside it."""

    def __init__(self, stream):
        self.stream = stream

    def say(self, text):
        for stream in (sys.stdout, self.stream):
            print(text, file=stream, flush=True)

    def table(self, title, frame):
        rows = [["", *frame.columns], ["---"] * (frame.shape[1] + 1), *frame.itertuples()]
        self.say(
            f"\n### {title}\n\n" + "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
        )

    def beside(self, title, ours, paper):
        """Each of our values, with the paper's in brackets."""
        theirs = paper.reindex_like(ours).map(lambda value: f" ({value:.3f})" * (value == value))
        self.table(title, ours.map("{:.3f}".format) + theirs)

    def figure(self, name, draw, *arguments, **options):
        with open(OUTPUT / f"{name}.png", "wb") as stream:
            save(partial(draw, *arguments, **options), stream, "png", (7, 5))
        self.say(f"\n![{name}]({name}.png)")


def main():
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    files = [f"{file}.csv" for file, *_ in set_pair.TABLES.values()]
    complete = folder is not None and all((folder / file).is_file() for file in files)
    if folder is not None and not complete:
        sys.exit(f"{folder} lacks some of the tables.\n{WHERE}")
    OUTPUT.mkdir(exist_ok=True)
    with open(OUTPUT / "results.md", "w", encoding="utf-8") as stream:
        page = Page(stream)
        page.say("The papers' values are in brackets.\n\n## The set pair paper")
        set_pair.contrast(page)
        if complete:
            set_pair.clustering(page, folder)
        page.say("\n## The metric paper")
        metric.classes(page)
        metric.prediction(page)
    if not complete:
        print(f"\nTables 2 to 4 and Figures 6 to 8 were left out.\n{WHERE}", file=sys.stderr)


main()
