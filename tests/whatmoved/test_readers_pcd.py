import struct

import lzf
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from whatmoved.errors import ScanError
from whatmoved.readers import parse_scan

XYZ = [("x", "F", 4, 1), ("y", "F", 4, 1), ("z", "F", 4, 1)]
POINTS = np.array([[0.5, -1.25, 2], [np.nan] * 3, [3, 4.5, 6], [7, 8, 9]])


def pcd(encoding, fields, columns, height=1):
    """A PCD file from (name, type, size, count) and a column for each."""
    arrays = [
        np.asarray(column, f"<{kind.lower()}{size}").reshape(-1, count)
        for (_, kind, size, count), column in zip(fields, columns, strict=True)
    ]
    rows = list(zip(*arrays, strict=True))
    lines = ["# .PCD v0.7", "VERSION 0.7"]
    for keyword, words in zip(("FIELDS", "TYPE", "SIZE", "COUNT"), zip(*fields, strict=True), strict=True):
        lines.append(" ".join([keyword, *map(str, words)]))
    lines += [
        f"WIDTH {len(rows) // height}",
        f"HEIGHT {height}",
        f"POINTS {len(rows)}",
        f"DATA {encoding}",
        "",
    ]
    if encoding == "ascii":
        body = "".join(" ".join(str(value) for part in row for value in part) + "\n" for row in rows).encode()
    elif encoding == "binary":
        body = b"".join(part.tobytes() for row in rows for part in row)
    else:
        raw = b"".join(array.tobytes() for array in arrays)
        packed = lzf.compress(raw, 2 * len(raw) + 16)
        body = struct.pack("<II", len(packed), len(raw)) + packed
    return "\n".join(lines).encode() + body


def refusal(data):
    with pytest.raises(ScanError, match=r"^room\.pcd ") as caught:
        parse_scan(data, "room.pcd")
    return caught.value


@pytest.fixture(params=["ascii", "binary", "binary_compressed"])
def encoding(request):
    return request.param


def test_an_organised_cloud_with_padding_and_descriptors(encoding):
    fields = [
        ("_", "U", 1, 3),
        ("z", "F", 4, 1),
        ("fpfh", "F", 4, 5),
        *XYZ[:2],
        ("_", "U", 1, 4),
        ("instance", "I", 2, 1),
    ]
    x, y, z = POINTS.T
    columns = [np.ones((4, 3)), z, np.ones((4, 5)), x, y, np.ones((4, 4)), [4, 3, 2, 1]]
    scan = parse_scan(pcd(encoding, fields, columns, height=2), "room.pcd")
    assert_array_equal(scan.points, POINTS)
    assert scan.points.dtype == np.float32
    assert scan.instance_ids.tolist() == [4, 3, 2, 1]
    assert scan.colors is None


@pytest.mark.parametrize("encoding", ["ascii", "binary_compressed"])
def test_padding_may_be_declared_and_not_written(encoding):
    data = pcd(encoding, XYZ, POINTS.T)
    for old, new in [
        (b"y z", b"y _ z"),
        (b"F F F", b"F F U F"),
        (b"4 4 4", b"4 4 1 4"),
        (b"1 1 1", b"1 1 4 1"),
    ]:
        data = data.replace(old, new)
    assert_array_equal(parse_scan(data, "room.pcd").points, POINTS)


def test_doubles_stay_doubles(encoding):
    survey = POINTS + 5_000_000.001
    assert_array_equal(
        parse_scan(pcd(encoding, [(a, "F", 8, 1) for a in "xyz"], survey.T), "a").points, survey
    )


@pytest.mark.parametrize(("name", "kind", "alpha"), [("rgb", "F", 0), ("rgb", "F", 255), ("rgba", "U", 255)])
def test_packed_colours(encoding, name, kind, alpha):
    packed = np.array([alpha << 24 | 0x7A3301, alpha << 24], np.uint32).view(f"{kind.lower()}4")
    scan = parse_scan(pcd(encoding, [*XYZ, (name, kind, 4, 1)], [*POINTS[2:].T, packed]), "room.pcd")
    assert scan.colors.tolist() == [[0x7A, 0x33, 1], [0, 0, 0]]


def test_text_colours_may_be_integers_that_the_header_calls_floats():
    data = pcd("ascii", [*XYZ, ("rgb", "U", 4, 1)], [[1], [2], [3], [0xFFFE3301]]).replace(b"F U", b"F F")
    assert parse_scan(data, "room.pcd").colors.tolist() == [[0xFE, 0x33, 1]]


def test_an_old_header_with_crlf():
    data = b"# from a robot\r\nCOLUMNS x y z\r\nPOINTS 1\r\nDATA ascii\r\n1 2 3\r\n"
    assert parse_scan(data, "room.pcd").points.tolist() == [[1, 2, 3]]


def test_padding_to_a_page_is_ignored(encoding):
    assert_array_equal(parse_scan(pcd(encoding, XYZ, POINTS.T) + bytes(4000), "room.pcd").points, POINTS)


def test_every_cut_is_noticed(encoding):
    data = pcd(encoding, XYZ, POINTS.T)
    last_number = len(b".0\n") if encoding == "ascii" else 0  # "9" is as good a number as "9.0"
    for end in range(len(b"# .PCD"), len(data) - last_number):
        assert refusal(data[:end]).code == "scan_truncated", data[:end]


@pytest.mark.parametrize("count", [b"3", b"4000000000000"])
def test_a_wrong_count_is_refused(encoding, count):
    data = pcd(encoding, XYZ, POINTS.T).replace(b"WIDTH 4", b"WIDTH " + count)
    assert "WIDTH times its HEIGHT" in refusal(data).message
    assert refusal(data.replace(b"POINTS 4", b"POINTS " + count)).code in ("scan_invalid", "scan_truncated")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"SIZE 4 4 4", b"SIZE 4 4", "each of its 3 FIELDS"),
        (b"TYPE F F F", b"TYPE F F Q", "unknown TYPE"),
        (b"FIELDS x y z", b"FIELDS x y i", "no z coordinate"),
        (b"WIDTH 4", b"WIDTH four", "not a count"),
        (b"DATA binary", b"DATA zstd", "'zstd'"),
        (b"HEIGHT", b"HIGHT", "line 8"),
    ],
)
def test_a_wrong_header_is_explained(old, new, cause):
    assert cause in refusal(pcd("binary", XYZ, POINTS.T).replace(old, new)).message


def test_damaged_compression_is_refused():
    data = pcd("binary_compressed", XYZ, POINTS.T)
    start = data.index(b"compressed\n") + len(b"compressed\n") + 8
    assert "damaged compressed data" in refusal(data[:start] + b"\xff" + data[start + 1 :]).message


@pytest.mark.parametrize(("packed_bytes", "code"), [(100, "scan_invalid"), (15_000_000, "scan_too_large")])
def test_a_small_file_cannot_unpack_to_gigabytes(packed_bytes, code):
    header = b"FIELDS x y z\nPOINTS 100000000\nDATA binary_compressed\n"
    assert (
        refusal(header + struct.pack("<II", packed_bytes, 1_200_000_000) + bytes(packed_bytes)).code == code
    )
