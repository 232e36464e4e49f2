from benchmarks.runner import section_of, with_section
from benchmarks.timing import Row


def test_a_run_replaces_its_own_table_and_nothing_else():
    def section(name, ours):
        return section_of(name, "How.\n\nMore.", [Row("Work", ours, "Peer", 2, "2 or more")])

    page = with_section(with_section("# Speed\n", "a", section("a", 8)), "b", section("b", 4))
    page += "\n## After\n"
    assert "| Work | 8.00 s | Peer | 2.00 s | **1/4.00** | 2 or more |" in page
    for name in "ab":
        page = with_section(page, name, section(name, 0.5))
    assert page == f"# Speed\n\n{section('a', 0.5)}\n{section('b', 0.5)}\n## After\n"
    assert "| 500 ms | Peer | 2.00 s | **4.00** |" in page and "More." not in page
