"""Write arrays.npz: one array as NumPy itself saves it in every type and order, and some that must be refused."""

import io
import zipfile
from pathlib import Path

import numpy as np


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asarray(array), version=version)
    return stream.getvalue()


def header_only(shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return stream.getvalue()


counting = np.arange(24).reshape(2, 3, 4)
entries = {
    f"counting_{order}{code}": npy(counting.astype(order + code))
    for order in "<>"
    for code in ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
} | {
    "counting_fortran": npy(np.asfortranarray(counting)),
    "counting_version2": npy(counting, (2, 0)),
    "long": npy(np.arange(100_000) % 7),
    "flags": npy([True, False, True]),
    "scalar": npy(-0.25),
    "wide": npy([2**40]),
    "text": npy(["cloth"]),
    "complex": npy([1j]),
    "hollow": header_only((1000, 3)),
    "huge": header_only((2**40, 2**40)),
    "foreign": b"these are not NumPy's bytes",
}

with zipfile.ZipFile(Path(__file__).with_name("arrays.npz"), "w") as archive:
    for name, contents in entries.items():
        entry = zipfile.ZipInfo(name + ".npy")
        entry.compress_type = zipfile.ZIP_STORED if "<" in name else zipfile.ZIP_DEFLATED
        with archive.open(entry, "w", force_zip64=True) as stream:
            stream.write(contents)
