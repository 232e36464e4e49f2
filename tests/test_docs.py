import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_api_examples_run(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {"plan": sample["house"], "step": sample["block"], "views": sample["aeroplane"]})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cloud.ply", "doors.csv", "marked.step"]


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "resources").rglob("*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10 and [link for link in links if not link.exists()] == []
