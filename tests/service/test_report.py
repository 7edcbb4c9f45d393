import pytest

from service.cli.report import report
from service.cli.terminal import printable
from tests.service.records import OLD_PLACE, comparison
from whatmoved.schemas import Assumed, Box, Change, Reading


def test_a_full_report():
    near_zero = Box(center=(-0.001, 2, 0.3), size=OLD_PLACE.size, yaw_deg=0)
    unseen = Change(
        id="2", kind="unseen", label=None, confidence=0.5, before=near_zero, after=None, text="A box."
    )
    assumed = Assumed(before=Reading(units="mm", up="-y"), after=Reading(units="m", up="+z"))
    full = comparison().model_copy(update={"unverified": [unseen], "warnings": ["Thin."], "assumed": assumed})
    assert list(report(full)) == [
        "One thing changed.",
        "",
        "Changes:",
        "1. The stool moved 1 metre.",
        "   Confidence 90%. Was at 0.50, 0.50, 0.25. Now at 1.50, 0.50, 0.25.",
        "",
        "Not verified, because only one scan covers the place:",
        "- A box.",
        "  Was at 0.00, 2.00, 0.30.",
        "",
        "Warnings:",
        "- Thin.",
        "",
        "Alignment: 95% of the before scan overlaps the after scan, with a typical gap of 4 millimetres.",
        "Assumed: before in millimetres with -y up; after in metres with +z up. "
        "If that is wrong, set --units or --up.",
        "Positions are x, y, z in metres, in the axes of the after scan.",
    ]


def test_a_report_of_no_change_has_no_empty_sections():
    lines = list(report(comparison(summary="Nothing changed.").model_copy(update={"changes": []})))
    assert [line.partition(":")[0] for line in lines] == ["Nothing changed.", "", "Alignment", "Assumed"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[2Jb\x07", "a\\x1b[2Jb\\x07"),
        ("two\r\nlines\u2028", "two\\r\\nlines\\u2028"),
        ("\x9b31m\u202e", "\\x9b31m\\u202e"),
        ("caf\udce9.ply", "caf\\udce9.ply"),
        ("café 椅子 C:\\scans", "café 椅子 C:\\scans"),
    ],
)
def test_only_what_could_steer_a_terminal_is_spelt_out(text, shown):
    assert printable(text) == shown
