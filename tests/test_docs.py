import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "resources").rglob("*.md")]


def test_the_api_examples_run(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {"plan": sample["house"], "step": sample["block"], "views": sample["aeroplane"]})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cloud.ply", "doors.csv", "marked.step"]


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10 and [link for link in links if not link.exists()] == []


def test_links_to_sections_name_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"]\((?!https:)([^)#]*)#([^)]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []
