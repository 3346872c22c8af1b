import io
import random
import struct
import zlib

import pytest
from PIL import Image

from schemas.domain.screens import MAX_FRAME_BYTES
from streams.vision.pictures import BadFrame, as_jpeg, open_picture

PICTURE = Image.radial_gradient("L").convert("RGB")


def saved(picture, kind, **options):
    picture.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def png_that_claims(width, height):
    small = saved(PICTURE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


REFUSED = {
    "empty": (b"", "is empty"),
    "text": (b"my password is swordfish", "not a JPEG or PNG"),
    "GIF": (saved(PICTURE, "GIF"), "not a JPEG or PNG"),
    "half a JPEG": (saved(PICTURE, "JPEG")[:2000], "corrupt or cut short"),
    "half a PNG": (saved(PICTURE, "PNG")[:2000], "corrupt or cut short"),
    "a signature alone": (b"\xff\xd8\xff", "corrupt or cut short"),
    "too many bytes": (saved(PICTURE, "JPEG") + bytes(MAX_FRAME_BYTES), "bytes, and the limit is 4,194,304"),
    "too many pixels": (png_that_claims(60_000, 60_000), "60000x60000 pixels, and the limit"),
    "too many scans": (saved(PICTURE, "JPEG", progressive=True) * 11, "more than 100 scans"),
}


@pytest.mark.parametrize(("data", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_frame_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadFrame, match=cause):
        open_picture(data)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_damage_anywhere_gives_a_picture_or_a_refusal(kind):
    chance, whole, outcomes = random.Random(1), saved(PICTURE.resize((32, 32)), kind), set()
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        try:
            outcomes.add(open_picture(bytes(damaged)).mode)
        except BadFrame:
            outcomes.add("refused")
    assert outcomes == {"RGB", "refused"}


@pytest.mark.parametrize(
    ("mode", "colour", "kind"),
    [("L", 128, "JPEG"), ("CMYK", (0, 0, 0, 127), "JPEG"), ("LA", (128, 255), "PNG"), ("I;16", 0x8000, "PNG")],
)
def test_every_kind_of_colour_becomes_rgb(mode, colour, kind):
    assert open_picture(saved(Image.new(mode, (8, 8), colour), kind)).getpixel((4, 4)) == (128, 128, 128)


def test_only_pixels_are_passed_on():
    annotated = saved(PICTURE, "JPEG", comment="taken at home")
    assert b"at home" in annotated
    assert b"at home" not in as_jpeg(Image.open(io.BytesIO(annotated)))


def test_a_screen_of_noise_is_shrunk_until_it_fits_a_frame():
    noise = Image.frombytes("RGB", (3000, 1500), random.Random(1).randbytes(3000 * 1500 * 3))
    assert open_picture(as_jpeg(noise)).size == (2250, 1125)
