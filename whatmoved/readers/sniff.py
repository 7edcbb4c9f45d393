"""What a file that no adapter recognises looks like, so that the message can say so."""

import re

_SAMPLE_BYTES = 2048
_EXPORT = "Export the scan as PLY or PCD"
_CONVERT = "Export the scan as PLY or PCD, or convert it with CloudCompare or MeshLab"
_UNPACK = "Unpack it and give the PLY or PCD file inside"
_PICTURE = "Export the 3D scan itself as PLY or PCD"
_DOWNLOAD = "Download the scan itself"
_NUMBER = rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?"

# The first pattern that matches the start of the file wins.
_SIGNS = (
    (rb"\xff\xd8\xff", "a JPEG picture", _PICTURE),
    (rb"\x89PNG", "a PNG picture", _PICTURE),
    (rb"GIF8|RIFF....WEBP|II\*\x00|MM\x00\*", "a picture", _PICTURE),
    (rb"....ftyp", "a video or HEIC picture", _PICTURE),
    (rb"%PDF", "a PDF document", _PICTURE),
    (rb"PK\x03\x04.{26,300}\.usd[ac]|PXR-USDC|#usda", "a USD or USDZ model", _CONVERT),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive", _UNPACK),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar", "an archive", _UNPACK),
    (rb"glTF", "a GLB model", _CONVERT),
    (rb"LASF", "a LAS or LAZ point cloud", _CONVERT),
    (rb"ASTM-E57", "an E57 point cloud", _CONVERT),
    (rb"Kaydara FBX", "an FBX model", _CONVERT),
    (rb"DRACO", "a Draco-compressed model", _CONVERT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"\x00\x05\x16\x07", "macOS metadata", "Give the file of the same name without the leading ._"),
    (rb"version https://git-lfs", "a Git LFS pointer", "Run `git lfs pull` to fetch the scan"),
    (rb"/annex/objects/", "a git-annex pointer", "Run `git annex get` to fetch the scan"),
    (rb"\s*<(?i:!doctype html|html)", "a web page", _DOWNLOAD),
    (rb"\s*<\?xml", "an XML document", _EXPORT),
    (rb'\s*\{.*"segGroups"', "a label file", "Give it as the labels of a scan"),
    (rb'\s*\{.*"(?:asset|accessors)"', "a glTF model", _CONVERT),
    (rb"\s*[{\[]\s*[\"{\[]", "JSON", _EXPORT),
    (rb"\s*solid\b", "an STL model", _CONVERT),
    (rb"(?:.*\n)?(?:v +[-\d]|mtllib )", "an OBJ model", _CONVERT),
    (rb"(?:.*\n)? *" + _NUMBER + (rb"[,; \t]+" + _NUMBER) * 2, "an XYZ, PTS or CSV table", _CONVERT),
    (rb"\x00+\Z", "nothing but zero bytes", "Copy or download it again"),
    (rb"[^\x00-\x08]+\Z", "plain text", _EXPORT),
)


def resemblance(data: bytes) -> tuple[str, str]:
    """What the file seems to be, and what to do about it."""
    for pattern, what, remedy in _SIGNS:
        if re.match(pattern, data[:_SAMPLE_BYTES], re.DOTALL):
            return what, remedy
    return "binary data of an unknown kind", _EXPORT
