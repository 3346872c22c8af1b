"""The decide stage's quick way to read a signal agrees with the codec, on good signals and on damaged ones."""

from random import Random

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.signals import Signal
from streams.stages.decoding import decode_signal
from tests.rules.test_reach import history
from tests.support.given import edit, report, reported, signal

DAMAGE = [
    (b'"type":"reported",', b""),
    (b'"v":1', b'"v":2'),
    (b'"path":"b.py"', b'"path":"a.py"'),
    (b'"path":"b.py"', b'"path":"/b.py"'),
    (b'"path":"b.py"', b'"path":"\xff"'),
    (b'"path":"b.py"', b'"path":"b.py","later":[1]'),
    (b'"end":11', b'"end":9'),
    (b'"files":[', b'"files":[null,'),
]


def outcome(read, value):
    try:
        return read(value)
    except Undecodable as error:
        return str(error)


def test_it_gives_what_the_codec_gives():
    chance, good = Random(1), [*map(encode, history(1, length=100))]
    whole = encode(signal(reported("alice", report(1, edit(10, "a", "a.py"), edit(10, "b", "b.py")))))
    damaged = [whole.replace(old, new, 1) for old, new in DAMAGE]
    assert whole not in damaged
    for value in good:
        at = chance.randrange(len(value))
        damaged.append(value[:at] + chance.choice([b"", b"0", b'"', b"}"]) + value[at + 1 :])
    for value in (*good, whole, *damaged):
        assert outcome(decode_signal, value) == outcome(lambda value: decode(value, Signal), value)


def test_a_file_that_a_save_left_alone_is_not_decoded_again():
    values = [encode(signal(reported("alice", report(n, edit(10, n, "a.py"), edit(10, 0, "b.py"))))) for n in (1, 2)]
    before, after = (decode_signal(value).body.report.work.changes.files for value in values)
    assert [one is other for one, other in zip(before, after, strict=True)] == [False, True]
