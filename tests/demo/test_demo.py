import re

import pandas as pd
from PIL import Image

from crowdui import Design, Study, aggregate


def test_the_demo_leaves_a_study_its_page_labels_and_a_plot(cli, tmp_path):
    result = cli("demo", "--out", "my demo")
    folder = tmp_path / "my demo"
    design, study = Design.load(folder / "design.json"), Study.load(folder / "study.toml")
    assert design.bonus_cents == ((2, 0), (0, 8))
    assert study.gold_per_worker == 5
    assert Image.open(folder / "error.png").format == "PNG"
    pictures = re.findall(r'src="(media/[^"]+)"', (folder / "task/preview.html").read_text(encoding="utf-8"))
    assert {Image.open(folder / "task" / name).format for name in pictures} == {"JPEG"}

    again = aggregate(folder / "answers.csv", design, method="map")
    assert pd.read_csv(folder / "labels.csv")["label"].tolist() == again.labels["label"].tolist()
    assert again.score(folder / "truth.csv").accuracy > 0.8

    rows = re.findall(r"question, .*? ([\d.]+)% +([\d.]+)%", result.stdout)
    assert len(rows) == 3
    assert all(abs(float(predicted) - float(simulated)) < 1.5 for predicted, simulated in rows)
    assert "crowdui serve 'my demo/study.toml'" in result.stdout
    assert "Warning" not in result.stderr and "Read the frame" not in result.stderr
    assert cli("demo", "--out", "my demo").stdout == result.stdout


def test_the_demo_writes_over_no_one_elses_files(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    assert "labels.csv" in cli("demo", "--out", ".", ok=False).stderr
    assert "is a file" in cli("demo", "--out", "labels.csv", ok=False).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("labels.csv", "mine")]
