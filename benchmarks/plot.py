"""Draw docs/accuracy-speed.svg from the tables in docs/subwords.md and docs/speed.md."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
#: The first cell of a row, and its label.
OURS = {
    "Learnt from the training text": "fast",
    "XLM-R's table": "fast, vectors",
    "The same, distilled from the next row": "fast, vectors, distilled",
    "Frozen XLM-R base": "accurate",
}
PEERS = {"Stock spaCy": "stock spaCy", "UDPipe 1": "UDPipe 1"}


def rows(page: str) -> dict[str, list[str]]:
    lines = (DOCS / page).read_text(encoding="utf-8").splitlines()
    cells = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| "))
    return {row[0]: row for row in cells}


def main() -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for page, labels, columns, colour in (
        ("subwords.md", OURS, (5, 2), "C0"),
        ("speed.md", PEERS, (4, 1), "C7"),
    ):
        for name, label in labels.items():
            point = tuple(float(rows(page)[name][column].replace(",", "")) for column in columns)
            axes.plot(*point, "o", color=colour)
            axes.annotate(label, point, xytext=(7, -3), textcoords="offset points")
    axes.set(
        xscale="log", xlim=(600, 600_000), xlabel="Words a second, one thread", ylabel="UPOS on hu_szeged (%)"
    )
    axes.margins(y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(DOCS / "accuracy-speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
